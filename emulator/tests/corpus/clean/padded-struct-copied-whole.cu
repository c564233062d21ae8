#include <cuda_runtime.h>
#include <cstdio>

const int N = 64;

struct alignas(16) Sample {
  char tag;
  int id;
  double weight;
};

__global__ void fill(Sample* samples) {
  int i = threadIdx.x;
  samples[i].tag = 'a' + i % 26;
  samples[i].id = 10 * i;
  samples[i].weight = 0.5 * i;
}

__global__ void reverse(const Sample* in, Sample* out) {
  __shared__ Sample staged[N];
  int i = threadIdx.x;
  staged[i] = in[i];
  __syncthreads();
  out[i] = staged[N - 1 - i];
}

int main() {
  static Sample out[N];
  Sample *d_in, *d_out;
  cudaMalloc(&d_in, sizeof(out));
  cudaMalloc(&d_out, sizeof(out));
  fill<<<1, N>>>(d_in);
  reverse<<<1, N>>>(d_in, d_out);
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int i = 0; i < N; i++) {
    const Sample& s = out[N - 1 - i];
    if (s.tag != 'a' + i % 26 || s.id != 10 * i || s.weight != 0.5 * i) good = false;
  }
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
