// A block a row, in the three classic steps, with the row kept in shared memory. A row that is too
// long for that is kept in the output instead.
#include "course.h"

constexpr int kThreads = 128;
constexpr int kLongestCached = 8192;

template <class Combine>
__device__ float acrossBlock(float value, Combine combine) {
  __shared__ float tree[kThreads];
  tree[threadIdx.x] = value;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();  // The level below is written.
    if (threadIdx.x < half)
      tree[threadIdx.x] = combine(tree[threadIdx.x], tree[threadIdx.x + half]);
  }
  __syncthreads();  // The root is written.
  value = tree[0];
  __syncthreads();  // It is read before the next call overwrites it.
  return value;
}

__global__ void softmaxCached(const float* in, float* out, int cols) {
  __shared__ float cache[kLongestCached];
  in += size_t{blockIdx.x} * cols;
  out += size_t{blockIdx.x} * cols;
  float* kept = cols <= kLongestCached ? cache : out;

  float largest = -INFINITY;
  for (int c = threadIdx.x; c < cols; c += kThreads) largest = fmaxf(largest, kept[c] = in[c]);
  largest = acrossBlock(largest, [](float a, float b) { return fmaxf(a, b); });

  float sum = 0.0f;
  for (int c = threadIdx.x; c < cols; c += kThreads) sum += kept[c] = __expf(kept[c] - largest);
  const float scale = 1.0f / acrossBlock(sum, [](float a, float b) { return a + b; });

  for (int c = threadIdx.x; c < cols; c += kThreads) out[c] = kept[c] * scale;
}

void softmax(const float* in, float* out, int rows, int cols) {
  softmaxCached<<<rows, kThreads>>>(in, out, cols);
  CUDA_CHECK(cudaGetLastError());
}
