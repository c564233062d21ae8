// Shared-memory tree reduction of 2^20 floats to one sum per block, with nine
// barriers per thread. Inputs keep every sum exact in any order.
#include "../workload.h"

constexpr int N = SCALE << 20;
constexpr int BLOCK = 256;

__global__ void reduce(int n, const float* in, float* sums) {
  __shared__ float partial[BLOCK];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  const DeviceArray<float> in(generate<float>(N, [](int i) { return i % 1000; }));
  const DeviceArray<float> sums(N / BLOCK);
  timeKernels([&] { reduce<<<N / BLOCK, BLOCK>>>(N, in, sums); });
  return verdict(sums, [](int block) {
    float sum = 0;
    for (int t = 0; t < BLOCK; t++) sum += (block * BLOCK + t) % 1000;
    return sum;
  });
}
