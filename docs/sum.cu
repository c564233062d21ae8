// Wrong on purpose: the README shows what gpulab says of it.
#include <cstdio>

__global__ void sum(int* total) {
  __shared__ int partial[32];
  const int t = threadIdx.x;
  partial[t] = t;
  for (int stride = 16; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
  }
  if (t == 0) *total = partial[0];
}

int main() {
  int* total;
  cudaMallocHost(&total, sizeof *total);
  sum<<<1, 32>>>(total);
  cudaDeviceSynchronize();
  printf("%d\n", *total);
  cudaFreeHost(total);
}
