#include "course.h"

constexpr int kTile = 32;      // A block moves one kTile x kTile tile,
constexpr int kBlockRows = 8;  // with kTile x kBlockRows threads.

// Block (x, y) moves the tile whose corner is in row y * kTile and column x * kTile of `in`.
__global__ void transposeTile(const float* in, float* out, int rows, int cols) {
  // BEGIN SOLUTION: Copy the tile into shared memory, and from there to its place in `out`, so that
  // a warp reads along a row of `in` and writes along a row of `out`.

  // The spare column puts each element of a column in a different bank.
  __shared__ float tile[kTile][kTile + 1];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  const int x = threadIdx.x;

  for (int y = threadIdx.y; y < kTile; y += kBlockRows) {
    if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  }
  __syncthreads();  // Each thread writes out elements that others brought in.
  for (int y = threadIdx.y; y < kTile; y += kBlockRows) {
    if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
  // END SOLUTION
}

// out[c * rows + r] = in[r * cols + c], for r in [0, rows) and c in [0, cols).
// Both are device pointers. rows and cols are from 1 to 32,768, not only multiples of kTile.
void transpose(const float* in, float* out, int rows, int cols) {
  // BEGIN SOLUTION: Launch one block for each tile, partial ones included.
  const dim3 grid((cols + kTile - 1) / kTile, (rows + kTile - 1) / kTile);
  transposeTile<<<grid, dim3(kTile, kBlockRows)>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
