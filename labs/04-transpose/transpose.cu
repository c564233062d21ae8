#include "course.h"

constexpr int kTile = 32;      // A block moves one kTile x kTile tile,
constexpr int kBlockRows = 8;  // with kTile x kBlockRows threads.

// Block (x, y) moves the tile whose corner is in row y * kTile and column x * kTile of `in`.
__global__ void transposeTile(const float* in, float* out, int rows, int cols) {
  // YOUR CODE HERE: Copy the tile into shared memory, and from there to its place in `out`, so that
  // a warp reads along a row of `in` and writes along a row of `out`.
}

// out[c * rows + r] = in[r * cols + c], for r in [0, rows) and c in [0, cols).
// Both are device pointers. rows and cols are from 1 to 32,768, not only multiples of kTile.
void transpose(const float* in, float* out, int rows, int cols) {
  // YOUR CODE HERE: Launch one block for each tile, partial ones included.
}
