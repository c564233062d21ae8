// finding: race
// The host reads the pinned destination of a cudaMemcpyAsync before it synchronises the stream.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 1024;

__global__ void squares(int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i * i + 1;
}

int main() {
  size_t bytes = N * sizeof(int);
  int *out, *d_out;
  cudaMallocHost(&out, bytes);
  cudaMalloc(&d_out, bytes);
  for (int i = 0; i < N; i++) out[i] = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  squares<<<N / 128, 128, 0, stream>>>(d_out);
  cudaMemcpyAsync(out, d_out, bytes, cudaMemcpyDeviceToHost, stream);  // blame
#ifdef MENDED
  cudaStreamSynchronize(stream);
#endif
  bool good = true;
  for (int i = 0; i < N; i++)
    if (out[i] != i * i + 1) good = false;  // blame
#ifndef MENDED
  cudaStreamSynchronize(stream);
#endif
  cudaStreamDestroy(stream);
  cudaFree(d_out);
  cudaFreeHost(out);
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
