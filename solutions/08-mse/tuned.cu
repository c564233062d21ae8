// The lesson's kernel spends its time on shuffles and atomics, with one pair of loads a thread.
// Here a thread adds many errors in a register first, from 16-byte loads, and only memory is left
// as the limit.
#include "course.h"

constexpr unsigned kBlock = 512;
constexpr size_t kQuadsPerThread = 2;  // At least, where n allows.
constexpr size_t kMaxBlocks = 32768;

__device__ float squared(float value) { return value * value; }

__device__ float sumOverWarp(float value) {
  for (int mask = 1; mask < 32; mask *= 2) value += __shfl_xor_sync(~0u, value, mask);
  return value;
}

// The first 4 * quads elements are read four at a time, and the rest singly.
__global__ void __launch_bounds__(kBlock)
    addSquaredErrors(const float* __restrict__ predictions, const float* __restrict__ targets,
                     size_t n, size_t quads, float* result) {
  const size_t thread = blockIdx.x * kBlock + threadIdx.x;
  const size_t threads = gridDim.x * kBlock;
  float sum = 0.0f;
#pragma unroll 2
  for (size_t i = thread; i < quads; i += threads) {
    const float4 p = reinterpret_cast<const float4*>(predictions)[i];
    const float4 t = reinterpret_cast<const float4*>(targets)[i];
    sum += squared(p.x - t.x) + squared(p.y - t.y) + squared(p.z - t.z) + squared(p.w - t.w);
  }
  for (size_t i = 4 * quads + thread; i < n; i += threads) {
    sum += squared(predictions[i] - targets[i]);
  }

  __shared__ float partial[kBlock / 32];
  sum = sumOverWarp(sum);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();  // The first warp reads what the others wrote.
  if (threadIdx.x >= 32) return;
  sum = sumOverWarp(threadIdx.x < kBlock / 32 ? partial[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) atomicAdd(result, sum / n);
}

void meanSquaredError(const float* predictions, const float* targets, size_t n, float* result) {
  const bool aligned = (uintptr_t(predictions) | uintptr_t(targets)) % sizeof(float4) == 0;
  const unsigned blocks = min((n - 1) / (4 * kQuadsPerThread * kBlock) + 1, kMaxBlocks);
  CUDA_CHECK(cudaMemsetAsync(result, 0, sizeof(float)));
  addSquaredErrors<<<blocks, kBlock>>>(predictions, targets, n, aligned ? n / 4 : 0, result);
  CUDA_CHECK(cudaGetLastError());
}
