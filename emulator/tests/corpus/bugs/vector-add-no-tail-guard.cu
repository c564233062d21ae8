// finding: out-of-bounds
// The grid is rounded up to 1024 threads for 1000 elements and the kernel has no i < n guard, so 24 threads read and
// write past all three arrays.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 1000;
const int BLOCK = 256;

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef MENDED
  if (i < n) c[i] = a[i] + b[i];
#else
  c[i] = a[i] + b[i];  // blame
#endif
}

int main() {
  static float a[N], b[N], c[N];
  for (int i = 0; i < N; i++) a[i] = i, b[i] = 2 * i + 1;
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, sizeof(a));
  cudaMalloc(&d_b, sizeof(b));
  cudaMalloc(&d_c, sizeof(c));
  cudaMemcpy(d_a, a, sizeof(a), cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof(b), cudaMemcpyHostToDevice);
  add<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(d_a, d_b, d_c, N);
  cudaMemcpy(c, d_c, sizeof(c), cudaMemcpyDeviceToHost);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (c[i] != a[i] + b[i]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
