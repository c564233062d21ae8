// Lanes that count in one bank of shared memory take turns. So a block keeps up to 32 copies of its
// histogram, interleaved, and each lane counts in the copy that lies in its own bank. Values come
// 16 bytes to a load, and a few long-lived blocks pay for clearing and merging only once.
#include "course.h"

constexpr int kBlock = 1024;
constexpr int kBlocksPerSm = 2;
constexpr int kLoads = 2;  // Of 16 bytes, that a thread has in flight.
constexpr int kMaxCounters = 48 * 1024 / sizeof(uint32_t);

template <class Value>
constexpr int kPerGroup = sizeof(uint4) / sizeof(Value);

// Counts the values that share a word.
template <class Value>
__device__ void countWord(uint32_t word, uint32_t* copy, int copies) {
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8 * sizeof(Value)) {
    atomicAdd(&copy[Value(word >> shift) * copies], 1);
  }
}

// From values[head] on, `groups` aligned groups of 16 bytes follow. `copies` is a power of two.
template <class Value>
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    countValues(const Value* __restrict__ values, int n, int head, int groups, uint32_t* counts,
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
      countWord<Value>(loaded[i].x, copy, copies);
      countWord<Value>(loaded[i].y, copy, copies);
      countWord<Value>(loaded[i].z, copy, copies);
      countWord<Value>(loaded[i].w, copy, copies);
    }
  }
  if (blockIdx.x == 0) {  // The loose values before and after the groups.
    const unsigned tail = head + kPerGroup<Value> * groups + threadIdx.x;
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

// The lab has 16-bit values, and ../extras times this on bytes too.
template <class Value>
void histogramOf(const Value* values, int n, uint32_t* counts, int bins) {
  int gpu, sms;
  CUDA_CHECK(cudaGetDevice(&gpu));
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, gpu));
  int copies = 32;
  while (bins * copies > kMaxCounters) copies /= 2;

  const int head = min(n, int(-uintptr_t(values) % sizeof(uint4) / sizeof(Value)));
  const int groups = (n - head) / kPerGroup<Value>;
  const int blocks = min(groups / (kBlock * kLoads) + 1, sms * kBlocksPerSm);
  CUDA_CHECK(cudaMemsetAsync(counts, 0, bins * sizeof(uint32_t)));
  countValues<<<blocks, kBlock, bins * copies * sizeof(uint32_t)>>>(values, n, head, groups, counts,
                                                                    bins, copies);
  CUDA_CHECK(cudaGetLastError());
}

void histogram(const uint16_t* values, int n, uint32_t* counts, int bins) {
  histogramOf(values, n, counts, bins);
}
