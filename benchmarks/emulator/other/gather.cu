// Reads at random, so no two requests have the same shape.
#include "../workload.h"

constexpr int N = SCALE << 20;

__global__ void gather(const int* indices, const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[indices[i]];
}

int main() {
  const auto picks = generate<int>(N, [](int) { return (nextRandom() >> 4) % N; });
  const DeviceArray<int> indices(picks);
  const DeviceArray<float> in(generate<float>(N, [](int i) { return i % 999; })), out(N);
  timeKernels([&] { gather<<<N / 256, 256>>>(indices, in, out); });
  return verdict(out, [&](int i) { return picks[i] % 999; });
}
