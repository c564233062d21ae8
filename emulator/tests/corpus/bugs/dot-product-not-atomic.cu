// finding: race
// Every thread adds its product to one global word with a plain +=, so updates are lost.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;

__global__ void dot(const int* a, const int* b, int* result, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef MENDED
  if (i < n) atomicAdd(result, a[i] * b[i]);
#else
  if (i < n) *result += a[i] * b[i];  // blame
#endif
}

int main() {
  static int a[N], b[N];
  int want = 0, result = 0;
  for (int i = 0; i < N; i++) {
    a[i] = i % 5 + 1;
    b[i] = i % 3 + 1;
    want += a[i] * b[i];
  }
  int *d_a, *d_b, *d_result;
  cudaMalloc(&d_a, sizeof(a));
  cudaMalloc(&d_b, sizeof(b));
  cudaMalloc(&d_result, sizeof(int));
  cudaMemcpy(d_a, a, sizeof(a), cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof(b), cudaMemcpyHostToDevice);
  cudaMemset(d_result, 0, sizeof(int));
  dot<<<N / 64, 64>>>(d_a, d_b, d_result, N);
  cudaMemcpy(&result, d_result, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_result);
  bool good = result == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
