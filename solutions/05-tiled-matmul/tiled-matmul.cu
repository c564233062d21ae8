#include "course.h"

constexpr int kTile = 16;  // A block is kTile x kTile threads.

// Element (row, col) of a row-major matrix, or 0 if the matrix has no such element.
__device__ float elementOrZero(const float* matrix, int rows, int cols, int row, int col) {
  // BEGIN SOLUTION: Read the element only if it exists.
  return row < rows && col < cols ? matrix[row * cols + col] : 0.0f;
  // SKELETON: return 0.0f;
  // END SOLUTION
}

// Each block computes one kTile x kTile tile of c, and each thread one element of that.
__global__ void multiplyTiles(const float* a, const float* b, float* c, int m, int n, int k) {
  // BEGIN SOLUTION: Step along k one tile at a time. In each phase, load a tile of a and a tile
  // of b into shared memory together, and add this thread's products from there.
  __shared__ float aTile[kTile][kTile];
  __shared__ float bTile[kTile][kTile];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int col = blockIdx.x * kTile + tx;
  const int row = blockIdx.y * kTile + ty;

  // A thread outside c stays to the end: the others need the elements that it loads.
  float sum = 0.0f;
  for (int start = 0; start < k; start += kTile) {
    aTile[ty][tx] = elementOrZero(a, m, k, row, start + tx);
    bTile[ty][tx] = elementOrZero(b, k, n, start + ty, col);
    __syncthreads();  // The tiles are whole before anyone reads them.

    for (int i = 0; i < kTile; ++i) sum += aTile[ty][i] * bTile[i][tx];
    __syncthreads();  // Everyone has read them before the next phase overwrites them.
  }
  if (row < m && col < n) c[row * n + col] = sum;
  // END SOLUTION
}

// c = a * b, where a is m x k, b is k x n and c is m x n (rows x columns).
// All three are device pointers to row-major matrices. Each size is from 1 to 4,096, and need not
// be a multiple of kTile. c arrives uninitialised.
void tiledMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  // BEGIN SOLUTION: Launch one block for each tile of c.
  const dim3 tiles((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  multiplyTiles<<<tiles, dim3(kTile, kTile)>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
