// finding: barrier
// A __syncthreads sits inside if (t < 64), so half the block skips it and waits at the next barrier instead.
#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 128;
const int N = 2 * BLOCK;

__global__ void sum_all(const int* in, int* total) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x;
  tile[t] = in[blockIdx.x * BLOCK + t];
  __syncthreads();
  if (t < 64) {
    tile[t] += tile[t + 64];
#ifndef MENDED
    __syncthreads();  // blame
#endif
  }
#ifdef MENDED
  __syncthreads();
#endif
  if (t < 32) tile[t] += tile[t + 32];
  __syncthreads();  // blame
  if (t == 0) {
    int sum = 0;
    for (int k = 0; k < 32; k++) sum += tile[k];
    atomicAdd(total, sum);
  }
}

int main() {
  static int in[N];
  int want = 0, total = 0;
  for (int i = 0; i < N; i++) want += in[i] = i % 31;
  int *d_in, *d_total;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  cudaMemset(d_total, 0, sizeof(int));
  sum_all<<<N / BLOCK, BLOCK>>>(d_in, d_total);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_total);
  bool good = total == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
