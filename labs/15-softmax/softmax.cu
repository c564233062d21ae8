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
  // YOUR CODE HERE: Bring both sums to the same maximum before you add them.
  return a;
}

// Returns, in every lane, the merge of all 32 lanes' summaries. All of them must call it.
__device__ Summary warpMerge(Summary own) {
  // YOUR CODE HERE: Exchange summaries with __shfl_xor_sync.
  return own;
}

// Each warp computes one row of `out`.
__global__ void softmaxRows(const float* in, float* out, int rows, int cols) {
  // YOUR CODE HERE: Summarise the row in one pass, and write it in a second.
}

// out[r][c] = exp(in[r][c]) / the sum of exp(in[r][j]) over row r.
// Both are device pointers to row-major matrices. rows and cols are each from 1 to 32,768.
// Inputs lie between -10,000 and 10,000, so their own exponentials may be infinite or zero.
void softmax(const float* in, float* out, int rows, int cols) {
  // YOUR CODE HERE: Launch a warp for each row.
}
