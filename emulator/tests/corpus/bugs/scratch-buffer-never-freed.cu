// finding: leak
// The helper allocates a device scratch buffer on every call and never frees it.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;

__global__ void mirror(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[n - 1 - i];
}

static void reverse(int* d_data, int n) {
  int* d_scratch;
  cudaMalloc(&d_scratch, n * sizeof(int));  // blame
  mirror<<<(n + 63) / 64, 64>>>(d_data, d_scratch, n);
  cudaMemcpy(d_data, d_scratch, n * sizeof(int), cudaMemcpyDeviceToDevice);
  cudaDeviceSynchronize();
#ifdef MENDED
  cudaFree(d_scratch);
#endif
}

int main() {
  static int data[N];
  for (int i = 0; i < N; i++) data[i] = i;
  int* d_data;
  cudaMalloc(&d_data, sizeof(data));
  cudaMemcpy(d_data, data, sizeof(data), cudaMemcpyHostToDevice);
  for (int round = 0; round < 3; round++) reverse(d_data, N);
  cudaMemcpy(data, d_data, sizeof(data), cudaMemcpyDeviceToHost);
  cudaFree(d_data);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (data[i] != N - 1 - i) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
