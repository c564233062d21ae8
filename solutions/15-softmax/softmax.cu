#include <float.h>

#include "course.h"

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr int kRowsPerBlock = 4;  // One warp for each.

// All that softmax needs to know about some of a row's elements.
struct Summary {
  float max;
  float sum;  // Of expf(x - max).
};

// The summary of a's elements and b's together.
__device__ Summary merge(Summary a, Summary b) {
  // BEGIN SOLUTION: Bring both sums to the same maximum before you add them.
  const float max = fmaxf(a.max, b.max);
  return {max, a.sum * expf(a.max - max) + b.sum * expf(b.max - max)};
  // SKELETON: return a;
  // END SOLUTION
}

// Returns, in every lane, the merge of all 32 lanes' summaries. All of them must call it.
__device__ Summary warpMerge(Summary own) {
  // BEGIN SOLUTION: Exchange summaries with __shfl_xor_sync.
  for (int offset = kWarp / 2; offset > 0; offset /= 2) {
    const Summary other = {__shfl_xor_sync(kAllLanes, own.max, offset),
                           __shfl_xor_sync(kAllLanes, own.sum, offset)};
    own = merge(own, other);
  }
  // END SOLUTION
  return own;
}

// Each warp computes one row of `out`.
__global__ void softmaxRows(const float* in, float* out, int rows, int cols) {
  // BEGIN SOLUTION: Summarise the row in one pass, and write it in a second.
  const int lane = threadIdx.x % kWarp;
  const int row = blockIdx.x * kRowsPerBlock + threadIdx.x / kWarp;
  if (row >= rows) return;  // The whole warp leaves, so no shuffle misses a lane.
  const float* x = in + size_t(row) * cols;
  float* y = out + size_t(row) * cols;

  // Not -INFINITY: merging two empty summaries would subtract it from itself, which gives NaN.
  Summary seen = {-FLT_MAX, 0.0f};
  for (int col = lane; col < cols; col += kWarp) seen = merge(seen, {x[col], 1.0f});
  const Summary whole = warpMerge(seen);

  for (int col = lane; col < cols; col += kWarp) y[col] = expf(x[col] - whole.max) / whole.sum;
  // END SOLUTION
}

// out[r][c] = exp(in[r][c]) / the sum of exp(in[r][j]) over row r.
// Both are device pointers to row-major matrices. rows and cols are each from 1 to 32,768.
// Inputs lie between -10,000 and 10,000, so their own exponentials may be infinite or zero.
void softmax(const float* in, float* out, int rows, int cols) {
  // BEGIN SOLUTION: Launch a warp for each row.
  const int blocks = (rows + kRowsPerBlock - 1) / kRowsPerBlock;
  softmaxRows<<<blocks, kRowsPerBlock * kWarp>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
