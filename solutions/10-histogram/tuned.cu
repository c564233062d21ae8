// Lanes that count in one bank of shared memory take turns. So a block keeps up to 32 copies of its
// histogram, interleaved, and each lane counts in the copy that lies in its own bank. Values come
// eight to a load, and a few long-lived blocks pay for clearing and merging only once.
#include "course.h"

constexpr int kBlock = 1024;
constexpr int kBlocksPerSm = 2;
constexpr int kLoads = 2;  // Of 16 bytes, that a thread has in flight.
constexpr int kMaxCounters = 48 * 1024 / sizeof(uint32_t);

// Counts two values that share a word.
__device__ void countPair(uint32_t pair, uint32_t* copy, int copies) {
  atomicAdd(&copy[(pair & 0xffff) * copies], 1);
  atomicAdd(&copy[(pair >> 16) * copies], 1);
}

// From values[head] on, `groups` aligned groups of eight follow. `copies` is a power of two.
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    countValues(const uint16_t* __restrict__ values, int n, int head, int groups, uint32_t* counts,
                int bins, int copies) {
  extern __shared__ uint32_t counters[];  // [bins][copies]
  for (int i = threadIdx.x; i < bins * copies; i += kBlock) counters[i] = 0;
  __syncthreads();  // A counter is cleared before anyone counts in it.

  uint32_t* copy = counters + (threadIdx.x & (copies - 1));
  const uint4* body = reinterpret_cast<const uint4*>(values + head);
  for (int first = blockIdx.x * kBlock * kLoads + threadIdx.x; first < groups;
       first += gridDim.x * kBlock * kLoads) {
    uint4 loaded[kLoads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) loaded[i] = body[min(first + i * kBlock, groups - 1)];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      if (first + i * kBlock >= groups) break;
      countPair(loaded[i].x, copy, copies);
      countPair(loaded[i].y, copy, copies);
      countPair(loaded[i].z, copy, copies);
      countPair(loaded[i].w, copy, copies);
    }
  }
  if (blockIdx.x == 0) {  // The loose values before and after the groups.
    const unsigned tail = head + 8 * groups + threadIdx.x;
    if (threadIdx.x < head) atomicAdd(&copy[values[threadIdx.x] * copies], 1);
    if (tail < n) atomicAdd(&copy[values[tail] * copies], 1);
  }
  __syncthreads();  // Everyone has counted before a bin is merged.

  for (int bin = threadIdx.x; bin < bins; bin += kBlock) {
    uint32_t sum = 0;
    // Each lane starts at another copy, and so in another bank.
    for (int i = 0; i < copies; ++i) sum += counters[bin * copies + ((bin + i) & (copies - 1))];
    if (sum > 0) atomicAdd(&counts[bin], sum);
  }
}

void histogram(const uint16_t* values, int n, uint32_t* counts, int bins) {
  int gpu, sms;
  CUDA_CHECK(cudaGetDevice(&gpu));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, gpu));
  int copies = 32;
  while (bins * copies > kMaxCounters) copies /= 2;

  const int head = min(n, int(-uintptr_t(values) % sizeof(uint4) / sizeof(uint16_t)));
  const int groups = (n - head) / 8;
  const int blocks = min(groups / (kBlock * kLoads) + 1, sms * kBlocksPerSm);
  CUDA_CHECK(cudaMemsetAsync(counts, 0, bins * sizeof(uint32_t)));
  countValues<<<blocks, kBlock, bins * copies * sizeof(uint32_t)>>>(values, n, head, groups, counts,
                                                                    bins, copies);
  CUDA_CHECK(cudaGetLastError());
}
