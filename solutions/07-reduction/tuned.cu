// One launch, which reads each element once. Threads add in registers, warps by shuffles, and each
// block adds its sum to data[0]. Nobody reads that element: it is already in the total, so
// there is nothing to clear and no scratch memory.
#include "course.h"

constexpr int kBlock = 512;
constexpr int kLoads = 2;  // Of 16 bytes, that a thread has in flight.
// Few enough that the atomic additions cost little, in time and in rounding.
constexpr int kMaxBlocks = 8192;

// Returns, in thread 0, the sum of `value` over the block.
__device__ float blockSum(float value) {
  __shared__ float ofWarp[kBlock / 32];
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0u, value, distance);
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = value;
  __syncthreads();  // Thread 0 reads every warp's sum.
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < kBlock / 32; ++warp) value += ofWarp[warp];
  }
  return value;
}

// Adds data[1..len) to data[0]. The array is cut into aligned groups of four, and data[0] is
// element `skew` of group 0.
__global__ void __launch_bounds__(kBlock) addToFirst(float* data, int len, int skew) {
  const float4* body = reinterpret_cast<const float4*>(data - skew);
  const int quads = (skew + len) / 4;

  // Group 0, and a last group that is not whole, are read an element at a time.
  const int thread = blockIdx.x * kBlock + threadIdx.x;
  const int tail = 4 * max(quads, 1) - skew + thread;
  const float before = thread > 0 && thread < min(4 - skew, len) ? data[thread] : 0.0f;
  const float after = tail < len ? data[tail] : 0.0f;

  float sum = 0.0f;
  for (int first = blockIdx.x * kBlock * kLoads + threadIdx.x; first < quads;
       first += gridDim.x * kBlock * kLoads) {
    float4 loaded[kLoads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      const int at = first + i * kBlock;
      loaded[i] = at > 0 && at < quads ? __ldg(&body[at]) : float4{};
    }
#pragma unroll
    for (const float4& quad : loaded) sum += (quad.x + quad.y) + (quad.z + quad.w);
  }
  sum = blockSum(sum + before + after);
  if (threadIdx.x == 0) atomicAdd(data, sum);
}

void reduce(float* data, int len) {
  const int blocks = min((len - 1) / (4 * kBlock * kLoads) + 1, kMaxBlocks);
  addToFirst<<<blocks, kBlock>>>(data, len, uintptr_t(data) / sizeof(float) % 4);
  CUDA_CHECK(cudaGetLastError());
}
