// Writes a random permutation: a race record for every element.
#include <utility>

#include "../workload.h"

constexpr int N = SCALE << 20;

__global__ void scatter(const int* indices, int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[indices[i]] = indices[i];
}

int main() {
  auto order = generate<int>(N, [](int i) { return i; });
  for (int i = 1; i < N; i++) std::swap(order[i], order[(nextRandom() >> 4) % i]);
  const DeviceArray<int> indices(order), out(N);
  timeKernels([&] { scatter<<<N / 256, 256>>>(indices, out); });
  return verdict(out, [](int i) { return i; });
}
