// finding: launch
// The launch asks for 64 KiB of dynamic shared memory without raising the kernel's default 48 KiB limit, so it fails
// unchecked.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 16384;

__global__ void reverse(int* data, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = staged[n - 1 - i];
}

int main() {
  static int data[N];
  for (int i = 0; i < N; i++) data[i] = i;
  int bytes = N * sizeof(int);
  int* d_data;
  cudaMalloc(&d_data, bytes);
  cudaMemcpy(d_data, data, bytes, cudaMemcpyHostToDevice);
#ifdef MENDED
  cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
#endif
  reverse<<<1, 256, bytes>>>(d_data, N);  // blame
  cudaMemcpy(data, d_data, bytes, cudaMemcpyDeviceToHost);
  cudaFree(d_data);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (data[i] != N - 1 - i) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
