// finding: out-of-bounds
// A median filter sorts 2 * RADIUS + 1 samples into a per-thread array that holds only 2 * RADIUS.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 256;
const int RADIUS = 3;

__global__ void median(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
#ifdef MENDED
  int window[2 * RADIUS + 1];
#else
  int window[2 * RADIUS];
#endif
  int count = 0;
  for (int j = max(i - RADIUS, 0); j <= min(i + RADIUS, n - 1); j++) {
    int value = in[j], k = count++;
    for (; k > 0 && window[k - 1] > value; k--) window[k] = window[k - 1];  // blame
    window[k] = value;                                                      // blame
  }
  out[i] = window[count / 2];
}

int main() {
  static int in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = i * 89 % 257;
  int *d_in, *d_out;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_out, sizeof(out));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  median<<<N / 64, 64>>>(d_in, d_out, N);
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0; i < N; i++) {
    int count = 0, below = 0, same = 0;
    for (int j = i - RADIUS; j <= i + RADIUS; j++)
      if (j >= 0 && j < N) count++, below += in[j] < out[i], same += in[j] == out[i];
    if (below != count / 2 || same != 1) good = false;
  }
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
