#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 64;
const int BLOCKS = 8;
const int N = BLOCK * BLOCKS;

__device__ unsigned finished = 0;

__device__ int block_sum(int value) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x;
  tile[t] = value;
  for (int d = BLOCK / 2; d > 0; d /= 2) {
    __syncthreads();
    if (t < d) tile[t] += tile[t + d];
  }
  return t == 0 ? tile[0] : 0;
}

__global__ void sum_all(const int* in, int* partial, int* total) {
  __shared__ bool last;
  int t = threadIdx.x;
  int sum = block_sum(in[blockIdx.x * BLOCK + t]);
  if (t == 0) {
    partial[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (last) {
    sum = block_sum(t < BLOCKS ? partial[t] : 0);
    if (t == 0) *total = sum;
  }
}

int main() {
  static int in[N];
  int *d_in, *d_partial, *d_total;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_partial, BLOCKS * sizeof(int));
  cudaMalloc(&d_total, sizeof(int));
  bool good = true;
  for (int round = 0; round < 2; round++) {
    int want = 0, total = 0;
    for (int i = 0; i < N; i++) want += in[i] = i % 29 + round;
    cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
    sum_all<<<BLOCKS, BLOCK>>>(d_in, d_partial, d_total);
    cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
    if (total != want) good = false;
  }
  cudaFree(d_in);
  cudaFree(d_partial);
  cudaFree(d_total);
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
