#include "course.h"

constexpr int kTile = 16;  // A block is kTile x kTile threads.

// Element (row, col) of a row-major matrix, or 0 if the matrix has no such element.
__device__ float elementOrZero(const float* matrix, int rows, int cols, int row, int col) {
  // YOUR CODE HERE: Read the element only if it exists.
  return 0.0f;
}

// Each block computes one kTile x kTile tile of c, and each thread one element of that.
__global__ void multiplyTiles(const float* a, const float* b, float* c, int m, int n, int k) {
  // YOUR CODE HERE: Step along k one tile at a time. In each phase, load a tile of a and a tile
  // of b into shared memory together, and add this thread's products from there.
}

// c = a * b, where a is m x k, b is k x n and c is m x n (rows x columns).
// All three are device pointers to row-major matrices. Each size is from 1 to 4,096, and need not
// be a multiple of kTile. c arrives uninitialised.
void tiledMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // YOUR CODE HERE: Launch one block for each tile of c.
}
