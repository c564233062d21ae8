// Bitonic sort in shared memory: swaps that depend on the data, and many barriers.
#include <algorithm>

#include "../workload.h"

constexpr int N = SCALE << 18;
constexpr int BLOCK = 512;

__global__ void sortBlocks(unsigned* keys) {
  __shared__ unsigned tile[BLOCK];
  const int t = threadIdx.x;
  tile[t] = keys[blockIdx.x * BLOCK + t];
  for (int width = 2; width <= BLOCK; width *= 2) {
    for (int step = width / 2; step > 0; step /= 2) {
      __syncthreads();
      const int other = t ^ step;
      if (other < t) continue;
      const unsigned a = tile[t], b = tile[other];
      if ((a > b) != ((t & width) == 0)) continue;
      tile[t] = b;
      tile[other] = a;
    }
  }
  __syncthreads();
  keys[blockIdx.x * BLOCK + t] = tile[t];
}

int main() {
  auto expected = generate<unsigned>(N, [](int) { return nextRandom(); });
  const DeviceArray<unsigned> keys(expected);
  timeKernels([&] { sortBlocks<<<N / BLOCK, BLOCK>>>(keys); });
  for (int at = 0; at < N; at += BLOCK)
    std::sort(expected.data() + at, expected.data() + at + BLOCK);
  return verdict(keys, [&](int i) { return expected[i]; });
}
