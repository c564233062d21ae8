// finding: device-pointer
// Host code reads the count straight through the cudaMalloc pointer instead of copying it back.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 512;

__global__ void count_even(const int* in, int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] % 2 == 0) atomicAdd(count, 1);
}

int main() {
  static int in[N];
  for (int i = 0; i < N; i++) in[i] = 3 * i;
  int *d_in, *d_count;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_count, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  cudaMemset(d_count, 0, sizeof(int));
  count_even<<<N / 128, 128>>>(d_in, d_count, N);
  cudaDeviceSynchronize();
#ifdef MENDED
  int count = 0;
  cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
#else
  int count = *d_count;  // blame
#endif
  cudaFree(d_in);
  cudaFree(d_count);
  bool good = count == N / 2;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
