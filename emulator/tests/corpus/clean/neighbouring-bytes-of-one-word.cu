#include <cuda_runtime.h>
#include <cstdio>

const int BLOCK = 67;
const int N = 3 * BLOCK;

__global__ void upper_and_reverse(char* text) {
  __shared__ char chunk[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  chunk[t] = text[i] - 'a' + 'A';
  __syncthreads();
  text[i] = chunk[BLOCK - 1 - t];
}

int main() {
  static char in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = 'a' + i * 7 % 26;
  char* d_text;
  cudaMalloc(&d_text, sizeof(in));
  cudaMemcpy(d_text, in, sizeof(in), cudaMemcpyHostToDevice);
  upper_and_reverse<<<N / BLOCK, BLOCK>>>(d_text);
  cudaMemcpy(out, d_text, sizeof(out), cudaMemcpyDeviceToHost);
  cudaFree(d_text);
  bool good = true;
  for (int i = 0; i < N; i++) {
    int source = i / BLOCK * BLOCK + BLOCK - 1 - i % BLOCK;
    if (out[i] != in[source] - 'a' + 'A') good = false;
  }
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
