// finding: out-of-bounds
// The shared tile has no room for its halo element, so tile[BLOCK] is written and read inside the next shared array.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

const int BLOCK = 64;
const int BLOCKS = 4;
const int N = BLOCK * BLOCKS;

__global__ void variation(const int* in, int* out) {
#ifdef MENDED
  __shared__ int tile[BLOCK + 1];
#else
  __shared__ int tile[BLOCK];
#endif
  __shared__ int jumps[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  tile[t] = in[i];
  if (t == blockDim.x - 1) tile[t + 1] = in[i + 1];  // blame
  __syncthreads();
  int jump = abs(tile[t + 1] - tile[t]);  // blame
  __syncthreads();
  jumps[t] = jump;
  __syncthreads();
  for (int d = BLOCK / 2; d > 0; d /= 2) {
    if (t < d) jumps[t] += jumps[t + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = jumps[0];
}

int main() {
  static int in[N + 1], out[BLOCKS], want[BLOCKS];
  for (int i = 0; i <= N; i++) in[i] = i * 37 % 101;
  for (int i = 0; i < N; i++) want[i / BLOCK] += abs(in[i + 1] - in[i]);
  int *d_in, *d_out;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_out, sizeof(out));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  variation<<<BLOCKS, BLOCK>>>(d_in, d_out);
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int b = 0; b < BLOCKS; b++)
    if (out[b] != want[b]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
