#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;

__global__ void triple(int* data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 3; }

__global__ void mirror(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[n - 1 - i];
}

int main() {
  size_t bytes = N * sizeof(int);
  int *host, *d_data, *d_out;
  cudaMallocHost(&host, bytes);
  cudaMalloc(&d_data, bytes);
  cudaMalloc(&d_out, bytes);
  for (int i = 0; i < N; i++) host[i] = i;
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEvent_t tripled;
  cudaEventCreateWithFlags(&tripled, cudaEventDisableTiming);
  cudaMemcpyAsync(d_data, host, bytes, cudaMemcpyHostToDevice, first);
  triple<<<N / 64, 64, 0, first>>>(d_data);
  cudaEventRecord(tripled, first);
  cudaStreamWaitEvent(second, tripled, 0);
  mirror<<<N / 64, 64, 0, second>>>(d_data, d_out, N);
  cudaMemcpyAsync(host, d_out, bytes, cudaMemcpyDeviceToHost, second);
  cudaStreamSynchronize(second);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (host[i] != 3 * (N - 1 - i)) good = false;
  cudaEventDestroy(tripled);
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(d_data);
  cudaFree(d_out);
  cudaFreeHost(host);
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
