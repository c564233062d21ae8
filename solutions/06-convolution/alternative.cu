// A block the size of the input tile: every thread loads one pixel, and only the inner threads
// compute. The filter travels as a kernel argument, which is constant memory too.
#include "course.h"

constexpr int kSide = 32;

struct Filter {
  float weights[9][9];
};

__global__ void convolveInner(const float* in, float* out, const __grid_constant__ Filter filter,
                              int width, int height, int radius) {
  extern __shared__ float pixels[];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * (kSide - 2 * radius) + tx - radius;
  const int y = blockIdx.y * (kSide - 2 * radius) + ty - radius;
  const bool inImage = x >= 0 && x < width && y >= 0 && y < height;
  pixels[ty * kSide + tx] = inImage ? in[y * width + x] : 0.0f;
  __syncthreads();  // The tile is whole.

  if (!inImage || min(tx, ty) < radius || max(tx, ty) >= kSide - radius) return;
  float sum = 0.0f;
  for (int dx = -radius; dx <= radius; ++dx) {
    for (int dy = -radius; dy <= radius; ++dy) {
      sum += filter.weights[radius + dy][radius + dx] * pixels[(ty + dy) * kSide + tx + dx];
    }
  }
  out[y * width + x] = sum;
}

void convolve(const float* in, float* out, const float* filter, int width, int height, int radius) {
  const int side = 2 * radius + 1;
  Filter padded = {};
  for (int i = 0; i < side * side; ++i) padded.weights[i / side][i % side] = filter[i];

  const int inner = kSide - 2 * radius;
  const dim3 grid((width + inner - 1) / inner, (height + inner - 1) / inner);
  convolveInner<<<grid, dim3(kSide, kSide), kSide * kSide * sizeof(float)>>>(in, out, padded, width,
                                                                             height, radius);
  CUDA_CHECK(cudaGetLastError());
}
