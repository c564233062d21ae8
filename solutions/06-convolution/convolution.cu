#include "course.h"

constexpr int kMaxRadius = 4;
constexpr int kMaxSide = 2 * kMaxRadius + 1;
constexpr int kTile = 16;  // A block is kTile x kTile threads, one for each output.

// Room for the largest filter. Kernels can only read it.
__constant__ float weights[kMaxSide * kMaxSide];

// Each block computes one tile of `out`.
__global__ void convolveTile(const float* in, float* out, int width, int height, int radius) {
  // BEGIN SOLUTION: Load the tile and its halo into shared memory, then compute this thread's
  // output from there and from `weights`.
  __shared__ float tile[kTile + 2 * kMaxRadius][kTile + 2 * kMaxRadius];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int left = blockIdx.x * kTile;
  const int top = blockIdx.y * kTile;

  // With its halo the tile is larger than the block, so the block steps across it.
  for (int row = ty; row < kTile + 2 * radius; row += kTile) {
    for (int col = tx; col < kTile + 2 * radius; col += kTile) {
      const int y = top + row - radius;
      const int x = left + col - radius;
      const bool inside = y >= 0 && y < height && x >= 0 && x < width;
      tile[row][col] = inside ? in[y * width + x] : 0.0f;
    }
  }
  __syncthreads();  // A window covers what other threads loaded.
  if (left + tx >= width || top + ty >= height) return;

  // A warp reads the same weight at the same time, which is what constant memory is good at.
  const int side = 2 * radius + 1;
  float sum = 0.0f;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) sum += weights[i * side + j] * tile[ty + i][tx + j];
  }
  out[(top + ty) * width + left + tx] = sum;
  // END SOLUTION
}

// out[y][x] = the sum of filter[i][j] * in[y + i - radius][x + j - radius], with 0 outside `in`.
// `in` and `out` are device pointers to `height` rows of `width`, each from 1 to 8,192.
// `filter` is a HOST pointer to (2 * radius + 1)^2 weights. radius is from 0 to kMaxRadius.
void convolve(const float* in, float* out, const float* filter, int width, int height, int radius) {
  // BEGIN SOLUTION: Copy the filter to `weights`, and launch one block for each tile.
  const int taps = (2 * radius + 1) * (2 * radius + 1);
  CUDA_CHECK(cudaMemcpyToSymbol(weights, filter, taps * sizeof(float)));

  const dim3 tiles((width + kTile - 1) / kTile, (height + kTile - 1) / kTile);
  convolveTile<<<tiles, dim3(kTile, kTile)>>>(in, out, width, height, radius);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
