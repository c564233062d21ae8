// finding: uninitialized
// The kernel adds atomically into a cudaMalloc'd total that was never set to zero.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 1000;

__global__ void sum_all(const int* in, int* total, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += in[i];
  atomicAdd(total, sum);  // blame
}

int main() {
  static int in[N];
  int want = 0, total = 0;
  for (int i = 0; i < N; i++) want += in[i] = i % 17;
  int *d_in, *d_total;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
#ifdef MENDED
  cudaMemset(d_total, 0, sizeof(int));
#endif
  sum_all<<<2, 64>>>(d_in, d_total, N);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_total);
  bool good = total == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
