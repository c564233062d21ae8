#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 64;
const int BLOCKS = 4;
const int N = BLOCK * BLOCKS;

__global__ void find_negative(const int* in, int* in_block, int* anywhere) {
  __shared__ int found;
  int t = threadIdx.x;
  if (t == 0) found = 0;
  __syncthreads();
  if (in[blockIdx.x * BLOCK + t] < 0) {
    found = 1;
    *anywhere = 1;
  }
  __syncthreads();
  if (t == 0) in_block[blockIdx.x] = found;
}

int main() {
  static int in[N], in_block[BLOCKS];
  int anywhere = 0;
  for (int i = 0; i < N; i++) in[i] = i >= BLOCK && i % 3 == 0 ? -i : i;
  int *d_in, *d_in_block, *d_anywhere;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_in_block, sizeof(in_block));
  cudaMalloc(&d_anywhere, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  cudaMemset(d_anywhere, 0, sizeof(int));
  find_negative<<<BLOCKS, BLOCK>>>(d_in, d_in_block, d_anywhere);
  cudaMemcpy(in_block, d_in_block, sizeof(in_block), cudaMemcpyDeviceToHost);
  cudaMemcpy(&anywhere, d_anywhere, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_in_block);
  cudaFree(d_anywhere);
  bool good = anywhere == 1;
  for (int b = 0; b < BLOCKS; b++)
    if (in_block[b] != (b > 0)) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
