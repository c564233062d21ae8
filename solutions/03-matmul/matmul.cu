#include "course.h"

constexpr int kSide = 16;  // A block is kSide x kSide threads.

// Each thread computes one element of c.
__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int k) {
  // BEGIN SOLUTION: Find this thread's row and column and, if c has such an element, store the
  // dot product of that row of a and that column of b.

  // x picks the column, so that a warp reads and writes neighbouring addresses.
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;

  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
  // END SOLUTION
}

// c = a * b, where a is m x k, b is k x n and c is m x n (rows x columns).
// All three are device pointers to row-major matrices. Each size is from 1 to 4,096.
// c arrives uninitialised.
void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // BEGIN SOLUTION: Launch a grid that covers c.
  const dim3 block(kSide, kSide);
  const dim3 grid((n + kSide - 1) / kSide, (m + kSide - 1) / kSide);
  multiply<<<grid, block>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
