#include "course.h"

constexpr int kSide = 16;  // A block is kSide x kSide threads.

// Each thread computes one element of c.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  // YOUR CODE HERE: Find this thread's row and column and, if c has such an element, store the
  // dot product of that row of a and that column of b.
}

// c = a * b, where a is m x k, b is k x n and c is m x n (rows x columns).
// All three are device pointers to row-major matrices. Each size is from 1 to 4,096.
// c arrives uninitialised.
void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // YOUR CODE HERE: Launch a grid that covers c.
}
