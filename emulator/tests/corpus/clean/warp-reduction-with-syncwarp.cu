#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 128;
const int N = 2 * BLOCK;

__global__ void warp_sums(const int* in, int* sums) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x, lane = t % 32, i = blockIdx.x * BLOCK + t;
  tile[t] = in[i];
  __syncwarp();
  for (int d = 16; d > 0; d /= 2) {
    if (lane < d) tile[t] += tile[t + d];
    __syncwarp();
  }
  if (lane == 31) sums[i / 32] = tile[t - lane];
}

int main() {
  static int in[N], sums[N / 32], want[N / 32];
  for (int i = 0; i < N; i++) want[i / 32] += in[i] = i * 5 % 41;
  int *d_in, *d_sums;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_sums, sizeof(sums));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  warp_sums<<<N / BLOCK, BLOCK>>>(d_in, d_sums);
  cudaMemcpy(sums, d_sums, sizeof(sums), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_sums);
  bool good = true;
  for (int w = 0; w < N / 32; w++)
    if (sums[w] != want[w]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
