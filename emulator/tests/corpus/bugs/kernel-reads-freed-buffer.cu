// finding: use-after-free
// The bias buffer is freed after the first launch although the second launch still reads it.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;

__global__ void add_bias(int* data, const int* bias, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += bias[i];  // blame
}

int main() {
  static int data[N], bias[N];
  for (int i = 0; i < N; i++) data[i] = i, bias[i] = i % 7 + 1;
  int *d_data, *d_bias;
  cudaMalloc(&d_data, sizeof(data));
  cudaMalloc(&d_bias, sizeof(bias));
  cudaMemcpy(d_data, data, sizeof(data), cudaMemcpyHostToDevice);
  cudaMemcpy(d_bias, bias, sizeof(bias), cudaMemcpyHostToDevice);
  add_bias<<<N / 64, 64>>>(d_data, d_bias, N);
  cudaDeviceSynchronize();
#ifndef MENDED
  cudaFree(d_bias);  // blame
#endif
  add_bias<<<N / 64, 64>>>(d_data, d_bias, N);  // blame
  cudaMemcpy(data, d_data, sizeof(data), cudaMemcpyDeviceToHost);
#ifdef MENDED
  cudaFree(d_bias);
#endif
  cudaFree(d_data);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (data[i] != i + 2 * bias[i]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
