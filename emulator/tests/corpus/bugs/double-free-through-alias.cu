// finding: api
// d_result only aliases one of the two ping-pong buffers, yet it is passed to cudaFree after both have been freed.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;
const int STEPS = 3;

__global__ void rotate(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[(i + 1) % n];
}

int main() {
  static int data[N];
  for (int i = 0; i < N; i++) data[i] = i;
  int *d_ping, *d_pong;
  cudaMalloc(&d_ping, sizeof(data));
  cudaMalloc(&d_pong, sizeof(data));
  cudaMemcpy(d_ping, data, sizeof(data), cudaMemcpyHostToDevice);
  int* d_result = d_ping;
  for (int step = 0; step < STEPS; step++) {
    int* d_target = d_result == d_ping ? d_pong : d_ping;
    rotate<<<N / 64, 64>>>(d_result, d_target, N);
    d_result = d_target;
  }
  cudaMemcpy(data, d_result, sizeof(data), cudaMemcpyDeviceToHost);
  cudaFree(d_ping);
  cudaFree(d_pong);
#ifndef MENDED
  cudaFree(d_result);  // blame
#endif
  bool good = true;
  for (int i = 0; i < N; i++)
    if (data[i] != (i + STEPS) % N) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
