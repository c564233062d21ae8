// A few blocks count into shared memory for a long time between barriers, so the same few words
// are updated in ever new patterns.
#include "../workload.h"

constexpr int N = SCALE << 21;
constexpr int BINS = 64;

__global__ void tally(const int* keys, int* bins) {
  __shared__ int counts[BINS];
  if (threadIdx.x < BINS) counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[keys[i]], 1);
  __syncthreads();
  if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

int main() {
  const auto values = generate<int>(N, [](int) { return nextRandom() >> 26; });
  std::vector<int> expected(BINS);
  const DeviceArray<int> keys(values), bins(expected);
  timeKernels([&] { tally<<<4, 256>>>(keys, bins); });
  for (const int value : values) expected[value]++;
  return verdict(bins, [&](int bin) { return expected[bin]; });
}
