// finding: uninitialized
// The block count is rounded down, so the last 104 output elements are copied back and compared without ever having
// been written.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 1000;
const int BLOCK = 128;

__global__ void relu(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] > 0.0f ? in[i] : 0.0f;
}

int main() {
  static float in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = N / 2 - i;
  float *d_in, *d_out;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_out, sizeof(out));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
#ifdef MENDED
  relu<<<(N + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_out, N);
#else
  relu<<<N / BLOCK, BLOCK>>>(d_in, d_out, N);  // blame
#endif
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);  // blame
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (out[i] != (in[i] > 0.0f ? in[i] : 0.0f)) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
