// A grid-stride sum that ends in shuffles and one atomic a warp.
#include "../workload.h"

constexpr int N = SCALE << 22;

__global__ void sum(const int* in, int* total) {
  int own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x)
    own += in[i];
  for (int distance = 16; distance > 0; distance /= 2)
    own += __shfl_down_sync(0xffffffff, own, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, own);
}

int main() {
  const DeviceArray<int> in(generate<int>(N, [](int i) { return i % 2; })),
      total(std::vector<int>(1));
  timeKernels([&] { sum<<<N / 1024, 256>>>(in, total); });
  return verdict(total, [](int) { return N / 2; });
}
