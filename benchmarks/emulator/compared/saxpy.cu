// y = a*x + y over 2^20 floats: a few instructions per thread, so it mostly
// measures the cost of starting a thread. Inputs keep every result exact.
#include "../workload.h"

constexpr int N = SCALE << 20;
constexpr int BLOCK = 256;

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const DeviceArray<float> x(generate<float>(N, [](int i) { return i % 1000; }));
  const DeviceArray<float> y(generate<float>(N, [](int i) { return i % 7; }));
  timeKernels([&] { saxpy<<<N / BLOCK, BLOCK>>>(N, 2.0f, x, y); });
  return verdict(y, [](int i) { return 2.0f * (i % 1000) + i % 7; });
}
