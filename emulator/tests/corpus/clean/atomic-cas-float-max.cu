#include <cuda_runtime.h>
#include <cstdio>

const int N = 500;

__device__ void raise_to(float* target, float value) {
  int* word = reinterpret_cast<int*>(target);
  int seen = *word, expected;
  do {
    expected = seen;
    float larger = fmaxf(value, __int_as_float(expected));
    seen = atomicCAS(word, expected, __float_as_int(larger));
  } while (seen != expected);
}

__global__ void find_max(const float* in, float* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) raise_to(best, in[i]);
}

int main() {
  static float in[N];
  float want = -1e30f, best = -1e30f;
  for (int i = 0; i < N; i++) {
    in[i] = (i * 131 % 499) * 0.25f - 80.0f;
    if (in[i] > want) want = in[i];
  }
  float *d_in, *d_best;
  cudaMalloc(&d_in, sizeof(in));
  cudaMalloc(&d_best, sizeof(float));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  cudaMemcpy(d_best, &best, sizeof(float), cudaMemcpyHostToDevice);
  find_max<<<(N + 127) / 128, 128>>>(d_in, d_best, N);
  cudaMemcpy(&best, d_best, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_best);
  bool good = best == want;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
