#include "course.h"

constexpr unsigned kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr unsigned kBlock = 256;  // A multiple of kWarp.

// Returns, in lane 0, the sum of `value` over the warp. All 32 lanes must call it.
__device__ float warpSum(float value) {
  // BEGIN SOLUTION: Add up the lanes' values with __shfl_down_sync.
  for (unsigned offset = kWarp / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(kAllLanes, value, offset);
  }
  // END SOLUTION
  return value;
}

// Returns, in thread 0, the sum of `value` over the block. All kBlock threads must call it.
__device__ float blockSum(float value) {
  // BEGIN SOLUTION: Sum each warp, hand the warps' sums over in shared memory, and sum those.
  __shared__ float warpSums[kBlock / kWarp];
  const unsigned lane = threadIdx.x % kWarp;
  const unsigned warp = threadIdx.x / kWarp;

  value = warpSum(value);
  if (lane == 0) warpSums[warp] = value;
  __syncthreads();  // The first warp reads what the others wrote.
  if (warp == 0) value = warpSum(lane < kBlock / kWarp ? warpSums[lane] : 0.0f);
  // END SOLUTION
  return value;
}

// Adds this block's share of the mean to *result.
__global__ void addSquaredErrors(const float* predictions, const float* targets, size_t n,
                                 float* result) {
  // BEGIN SOLUTION: Square this thread's error, sum over the block, and have one thread add the
  // block's share to *result.
  const size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x;

  // Bring zero instead of returning early: the shuffles need every lane.
  const float error = i < n ? predictions[i] - targets[i] : 0.0f;
  const float sum = blockSum(error * error);
  if (threadIdx.x == 0) atomicAdd(result, sum / n);
  // END SOLUTION
}

// *result = the mean of (predictions[i] - targets[i])^2 over i in [0, n).
// All three are device pointers. n is any length from 1. *result arrives uninitialised.
void meanSquaredError(const float* predictions, const float* targets, size_t n, float* result) {
  // BEGIN SOLUTION: Prepare *result, and launch enough blocks for n elements.
  CUDA_CHECK(cudaMemset(result, 0, sizeof(float)));
  const unsigned blocks = (n + kBlock - 1) / kBlock;
  addSquaredErrors<<<blocks, kBlock>>>(predictions, targets, n, result);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
