#include "course.h"

constexpr int kMaxRadius = 4;
constexpr int kMaxSide = 2 * kMaxRadius + 1;
constexpr int kTile = 16;  // A block is kTile x kTile threads, one for each output.

// Room for the largest filter. Kernels can only read it.
__constant__ float weights[kMaxSide * kMaxSide];

// Each block computes one tile of `out`.
__global__ void convolveTile(const float* in, float* out, int width, int height, int radius) {
  // YOUR CODE HERE: Load the tile and its halo into shared memory, then compute this thread's
  // output from there and from `weights`.
}

// out[y][x] = the sum of filter[i][j] * in[y + i - radius][x + j - radius], with 0 outside `in`.
// `in` and `out` are device pointers to `height` rows of `width`, each from 1 to 8,192.
// `filter` is a HOST pointer to (2 * radius + 1)^2 weights. radius is from 0 to kMaxRadius.
void convolve(const float* in, float* out, const float* filter, int width, int height, int radius) {
  // YOUR CODE HERE: Copy the filter to `weights`, and launch one block for each tile.
}
