// finding: uninitialized
// Threads beyond n leave their shared slots unwritten in the last block, and the tree reduction adds those slots in.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 300;
const int BLOCK = 128;

__global__ void sum_all(const int* in, int* total, int n) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
#ifdef MENDED
  tile[t] = i < n ? in[i] : 0;
#else
  if (i < n) tile[t] = in[i];
#endif
  __syncthreads();
  for (int d = BLOCK / 2; d > 0; d /= 2) {
    if (t < d) tile[t] += tile[t + d];  // blame
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, tile[0]);
}

int main() {
  static int in[N];
  int want = 0, total = 0;
  for (int i = 0; i < N; i++) want += in[i] = i % 11 + 1;
  int *d_in, *d_total;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  cudaMemcpy(d_total, &total, sizeof(int), cudaMemcpyHostToDevice);
  sum_all<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_total, N);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_total);
  bool good = total == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
