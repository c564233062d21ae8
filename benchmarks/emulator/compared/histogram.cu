// 256-bin histogram of 2^20 bytes, one byte per thread: each block counts with
// shared-memory atomics, then adds its counts to the result with global ones.
#include "../workload.h"

constexpr int N = SCALE << 20;
constexpr int BINS = 256;  // also the block size: one thread per bin

__global__ void histogram(int n, const unsigned char* data, unsigned* bins) {
  __shared__ unsigned counts[BINS];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  counts[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&counts[data[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[t], counts[t]);
}

int main() {
  const auto bytes = generate<unsigned char>(N, [](int) { return nextRandom() >> 24; });
  std::vector<unsigned> expected(BINS);
  const DeviceArray<unsigned char> data(bytes);
  const DeviceArray<unsigned> bins(expected);
  timeKernels([&] { histogram<<<N / BINS, BINS>>>(N, data, bins); });
  for (const unsigned char byte : bytes) expected[byte]++;
  return verdict(bins, [&](int bin) { return expected[bin]; });
}
