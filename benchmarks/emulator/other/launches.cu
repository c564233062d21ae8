// Thousands of launches of two warps each.
#include "../workload.h"

constexpr int LAUNCHES = 20000 * SCALE;

__global__ void increment(int* values) { values[threadIdx.x]++; }

int main() {
  const DeviceArray<int> values(std::vector<int>(64));
  timeKernels([&] {
    for (int i = 0; i < LAUNCHES; i++) increment<<<1, 64>>>(values);
  });
  return verdict(values, [](int) { return LAUNCHES; });
}
