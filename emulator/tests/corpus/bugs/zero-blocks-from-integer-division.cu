// finding: launch
// N / BLOCK rounds down to zero blocks, so the launch fails and the unchecked kernel never runs.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 200;
const int BLOCK = 256;

__global__ void scale(float* data, float factor, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= factor;
}

int main() {
  static float data[N];
  for (int i = 0; i < N; i++) data[i] = i;
  float* d_data;
  cudaMalloc(&d_data, sizeof(data));
  cudaMemcpy(d_data, data, sizeof(data), cudaMemcpyHostToDevice);
#ifdef MENDED
  int blocks = (N + BLOCK - 1) / BLOCK;
#else
  int blocks = N / BLOCK;
#endif
  scale<<<blocks, BLOCK>>>(d_data, 4.0f, N);  // blame
  cudaMemcpy(data, d_data, sizeof(data), cudaMemcpyDeviceToHost);
  cudaFree(d_data);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (data[i] != 4.0f * i) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
