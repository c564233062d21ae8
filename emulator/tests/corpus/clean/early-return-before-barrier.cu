#include <cuda_runtime.h>
#include <cstdio>

const int N = 300;
const int BLOCK = 128;

__global__ void reverse_chunks(int* data, int n) {
  __shared__ int chunk[BLOCK];
  int t = threadIdx.x, base = blockIdx.x * BLOCK;
  if (base + t >= n) return;
  chunk[t] = data[base + t];
  __syncthreads();
  int count = min(BLOCK, n - base);
  data[base + t] = chunk[count - 1 - t];
}

int main() {
  static int data[N];
  for (int i = 0; i < N; i++) data[i] = i;
  int* d_data;
  cudaMalloc(&d_data, sizeof(data));
  cudaMemcpy(d_data, data, sizeof(data), cudaMemcpyHostToDevice);
  reverse_chunks<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(d_data, N);
  cudaMemcpy(data, d_data, sizeof(data), cudaMemcpyDeviceToHost);
  cudaFree(d_data);
  bool good = true;
  for (int i = 0; i < N; i++) {
    int base = i / BLOCK * BLOCK, end = base + BLOCK < N ? base + BLOCK : N;
    if (data[i] != end - 1 - (i - base)) good = false;
  }
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
