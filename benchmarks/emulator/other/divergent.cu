// Collatz sequences with a local array: lanes part at every step.
#include "../workload.h"

constexpr int N = SCALE << 17;

__host__ __device__ int walk(unsigned long long n) {
  int visits[8] = {};
  while (n > 1) {
    if (n % 2 == 0) {
      n /= 2;
    } else {
      visits[n / 2 % 8]++;
      n = 3 * n + 1;
    }
  }
  return visits[1] - visits[6];
}

__global__ void collatz(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = walk(i);
}

int main() {
  const DeviceArray<int> out(N);
  timeKernels([&] { collatz<<<N / 128, 128>>>(out); });
  return verdict(out, walk);
}
