// finding: race
// A kernel in one stream reads the buffer that a kernel in another stream writes, with no event ordering them.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;

__global__ void produce(int* middle) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  middle[i] = 3 * i + 1;  // blame
}

__global__ void consume(const int* middle, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = 2 * middle[i];  // blame
}

int main() {
  static int out[N];
  int *d_middle, *d_out;
  cudaMalloc(&d_middle, sizeof(out));
  cudaMalloc(&d_out, sizeof(out));
  cudaMemset(d_middle, 0, sizeof(out));
  cudaDeviceSynchronize();
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
#ifdef MENDED
  cudaEvent_t produced;
  cudaEventCreate(&produced);
#endif
  produce<<<N / 64, 64, 0, first>>>(d_middle);  // blame
#ifdef MENDED
  cudaEventRecord(produced, first);
  cudaStreamWaitEvent(second, produced, 0);
#endif
  consume<<<N / 64, 64, 0, second>>>(d_middle, d_out);  // blame
  cudaDeviceSynchronize();
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
#ifdef MENDED
  cudaEventDestroy(produced);
#endif
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(d_middle);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0; i < N; i++)
    if (out[i] != 6 * i + 2) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
