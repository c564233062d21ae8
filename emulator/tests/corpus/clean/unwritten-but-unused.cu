// Unwritten values are loaded, computed with and passed around, but never come to matter.
#include "common.h"

struct Optional {
  bool present;
  double value;
};

__noinline__ __device__ Optional halfIfEven(int n) {
  Optional result;
  result.present = n % 2 == 0;
  if (result.present) result.value = n / 2.0;
  return result;
}

__global__ void compute(const int* in, Optional* halves, int* out, int n) {
  __shared__ int tile[64];
  __shared__ float padded[8][9];
  const int t = threadIdx.x;
  int best;
  int history[8];
  if (t < n) tile[t] = in[t];
  padded[t / 8][t % 8] = t;
  __syncthreads();
  const int squared = tile[t] * tile[t];
  for (int k = 0; k <= t % 8; ++k) history[k] = k;
  for (int k = 0; k < n; ++k) {
    if (k == 0 || tile[k] > best) best = tile[k];
  }
  const Optional half = halfIfEven(t);
  halves[t] = half;
  out[t] = (t < n ? squared : 0) + best + history[t % 8] + padded[t % 8][t / 8] +
           (half.present ? half.value : 0);
}

int main() {
  const Buffer<int> in(40, identity), out(64);
  const Buffer<Optional> halves(64);
  compute<<<1, 64>>>(in, halves, out, 40);
  return verdict(out.at(63) == 39 + 7 + 63 && out.at(2) == 4 + 39 + 2 + 16 + 1 &&
                 halves.at(6).value == 3);
}
