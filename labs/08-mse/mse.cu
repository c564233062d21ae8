#include "course.h"

constexpr unsigned kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr unsigned kBlock = 256;  // A multiple of kWarp.

// Returns, in lane 0, the sum of `value` over the warp. All 32 lanes must call it.
__device__ float warpSum(float value) {
  // YOUR CODE HERE: Add up the lanes' values with __shfl_down_sync.
  return value;
}

// Returns, in thread 0, the sum of `value` over the block. All kBlock threads must call it.
__device__ float blockSum(float value) {
  // YOUR CODE HERE: Sum each warp, hand the warps' sums over in shared memory, and sum those.
  return value;
}

// Adds this block's share of the mean to *result.
__global__ void addSquaredErrors(const float* predictions, const float* targets, size_t n,
                                 float* result) {
  // YOUR CODE HERE: Square this thread's error, sum over the block, and have one thread add the
  // block's share to *result.
}

// *result = the mean of (predictions[i] - targets[i])^2 over i in [0, n).
// All three are device pointers. n is any length from 1. *result arrives uninitialised.
void meanSquaredError(const float* predictions, const float* targets, size_t n, float* result) {
  // YOUR CODE HERE: Prepare *result, and launch enough blocks for n elements.
}
