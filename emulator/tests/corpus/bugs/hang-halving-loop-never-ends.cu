// finding: hang
// The reduction halves its length rounding up and loops while it is above zero, so the length sticks at 1 for ever.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 50;

__global__ void sum_all(const int* in, int* total, int n) {
  __shared__ int tile[N];
  int t = threadIdx.x;
  tile[t] = in[t];
  __syncthreads();
  int length = n;
#ifdef MENDED
  while (length > 1) {
#else
  while (length > 0) {  // blame
#endif
    int kept = (length + 1) / 2;                       // blame
    if (t + kept < length) tile[t] += tile[t + kept];  // blame
    __syncthreads();                                   // blame
    length = kept;                                     // blame
  }
  if (t == 0) *total = tile[0];
}

int main() {
  static int in[N];
  int want = 0, total = 0;
  for (int i = 0; i < N; i++) want += in[i] = i + 1;
  int *d_in, *d_total;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  sum_all<<<1, N>>>(d_in, d_total, N);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_total);
  bool good = total == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
