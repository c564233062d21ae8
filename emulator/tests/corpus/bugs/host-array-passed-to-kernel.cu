// finding: host-pointer
// The launch passes the malloc'd host array x instead of its device copy d_x, and the kernel reads through it.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

const int N = 512;

__global__ void axpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];  // blame
}

int main() {
  size_t bytes = N * sizeof(float);
  float *x = (float*)malloc(bytes), *y = (float*)malloc(bytes);
  for (int i = 0; i < N; i++) x[i] = i, y[i] = 1.0f;
  float *d_x, *d_y;
  cudaMalloc(&d_x, bytes);
  cudaMalloc(&d_y, bytes);
  cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice);
#ifdef MENDED
  axpy<<<N / 128, 128>>>(3.0f, d_x, d_y, N);
#else
  axpy<<<N / 128, 128>>>(3.0f, x, d_y, N);  // blame
#endif
  cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_x);
  cudaFree(d_y);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (y[i] != 3.0f * i + 1.0f) good = false;
  free(x);
  free(y);
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
