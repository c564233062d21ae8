// finding: race
// The last warp of the reduction relies on volatile and lockstep execution, with no __syncwarp between its steps.
#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 128;
const int N = 4 * BLOCK;

__global__ void sum_all(const int* in, int* total) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x;
  tile[t] = in[blockIdx.x * BLOCK + t];
  __syncthreads();
  for (int d = BLOCK / 2; d > 32; d /= 2) {
    if (t < d) tile[t] += tile[t + d];
    __syncthreads();
  }
  if (t < 32) {
    volatile int* tail = tile;
    for (int d = 32; d > 0; d /= 2) {
#ifdef MENDED
      int sum = tail[t] + tail[t + d];
      __syncwarp();
      tail[t] = sum;
      __syncwarp();
#else
      tail[t] = tail[t] + tail[t + d];  // blame
#endif
    }
    if (t == 0) atomicAdd(total, tail[0]);
  }
}

int main() {
  static int in[N];
  int want = 0, total = 0;
  for (int i = 0; i < N; i++) want += in[i] = i % 23;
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
