// finding: race
// Blocks publish their partial sums through an atomic ticket with no __threadfence, so the last block may read stale
// partials.
#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 64;
const int BLOCKS = 8;
const int N = BLOCK * BLOCKS;

__device__ unsigned finished = 0;

__global__ void sum_all(const int* in, int* partial, int* total) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x;
  tile[t] = in[blockIdx.x * BLOCK + t];
  __syncthreads();
  for (int d = BLOCK / 2; d > 0; d /= 2) {
    if (t < d) tile[t] += tile[t + d];
    __syncthreads();
  }
  if (t != 0) return;
  partial[blockIdx.x] = tile[0];  // blame
#ifdef MENDED
  __threadfence();
#endif
  if (atomicAdd(&finished, 1u) == gridDim.x - 1) {
#ifdef MENDED
    __threadfence();
#endif
    int sum = 0;
    for (int b = 0; b < BLOCKS; b++) sum += partial[b];  // blame
    *total = sum;
  }
}

int main() {
  static int in[N];
  int want = 0, total = 0;
  for (int i = 0; i < N; i++) want += in[i] = i % 29;
  int *d_in, *d_partial, *d_total;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_partial, BLOCKS * sizeof(int));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  cudaMemset(d_partial, 0, BLOCKS * sizeof(int));
  sum_all<<<BLOCKS, BLOCK>>>(d_in, d_partial, d_total);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_partial);
  cudaFree(d_total);
  bool good = total == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
