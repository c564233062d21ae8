// A transpose is a copy, so it needs what a copy needs: many loads in flight, and long runs of
// neighbouring addresses. The tile is larger than the lesson's, and each thread asks for all its
// elements before it uses one.
#include "course.h"

constexpr int kTileRows = 128;
constexpr int kTileCols = 64;
constexpr int kBlock = 1024;
constexpr int kItems = kTileRows * kTileCols / kBlock;
static_assert(kBlock % kTileRows == 0 && kBlock % kTileCols == 0, "a block covers whole rows");

// Consecutive blocks go down a column of tiles, so that together they write whole rows of `out`.
__global__ void __launch_bounds__(kBlock)
    transposeTile(const float* __restrict__ in, float* __restrict__ out, int rows, int cols) {
  __shared__ float tile[kTileRows][kTileCols + 1];
  const int top = blockIdx.x * kTileRows;
  const int left = blockIdx.y * kTileCols;

  float items[kItems];
  const int inCol = threadIdx.x % kTileCols;
  const int inRow = threadIdx.x / kTileCols;
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    const int row = top + inRow + i * (kBlock / kTileCols);
    items[i] = row < rows && left + inCol < cols ? in[row * cols + left + inCol] : 0.0f;
  }
#pragma unroll
  for (int i = 0; i < kItems; ++i) tile[inRow + i * (kBlock / kTileCols)][inCol] = items[i];
  __syncthreads();  // Each thread writes out elements that others brought in.

  const int row = threadIdx.x % kTileRows;
#pragma unroll
  for (int i = 0; i < kItems; ++i) {
    const int col = threadIdx.x / kTileRows + i * (kBlock / kTileRows);
    if (top + row < rows && left + col < cols)
      out[(left + col) * rows + top + row] = tile[row][col];
  }
}

void transpose(const float* in, float* out, int rows, int cols) {
  const dim3 grid((rows + kTileRows - 1) / kTileRows, (cols + kTileCols - 1) / kTileCols);
  transposeTile<<<grid, kBlock>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
