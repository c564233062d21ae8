// finding: api
// The copy back from the device is labelled cudaMemcpyHostToDevice.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;

__global__ void negate(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = -data[i];
}

int main() {
  static int in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = i + 1;
  int* d_data;
  cudaMalloc(&d_data, sizeof(in));
  cudaMemcpy(d_data, in, sizeof(in), cudaMemcpyHostToDevice);
  negate<<<N / 64, 64>>>(d_data, N);
#ifdef MENDED
  cudaMemcpy(out, d_data, sizeof(out), cudaMemcpyDeviceToHost);
#else
  cudaMemcpy(out, d_data, sizeof(out), cudaMemcpyHostToDevice);  // blame
#endif
  cudaFree(d_data);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (out[i] != -in[i]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
