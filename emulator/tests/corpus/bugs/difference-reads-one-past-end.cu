// finding: out-of-bounds
// The last thread of a forward difference reads in[n], one element past the end of the input.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 1000;

__global__ void difference(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#ifdef MENDED
  int next = i + 1 < n ? in[i + 1] : 0;
#else
  int next = in[i + 1];  // blame
#endif
  out[i] = next - in[i];
}

int main() {
  static int in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = i * i % 97;
  int *d_in, *d_out;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_out, sizeof(out));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  difference<<<(N + 127) / 128, 128>>>(d_in, d_out, N);
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (out[i] != (i + 1 < N ? in[i + 1] : 0) - in[i]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
