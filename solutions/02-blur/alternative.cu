// A box is separable: sum along the rows, then sum those sums down the columns. One thread a byte.
#include "course.h"

constexpr int kBlock = 128;

__global__ void sumAcross(const uint8_t* in, uint16_t* sums, int width, int bytes, int radius) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  if (i >= bytes) return;
  const int x = i / 3 % width;
  int sum = 0;
  for (int dx = -min(radius, x); dx <= min(radius, width - 1 - x); ++dx) sum += in[i + 3 * dx];
  sums[i] = sum;
}

__global__ void averageDown(const uint16_t* sums, uint8_t* out, int width, int height, int radius) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  const int x = i / 3 % width;
  const int y = i / 3 / width;
  if (y >= height) return;
  const int above = min(radius, y);
  const int below = min(radius, height - 1 - y);
  const int columns = min(radius, x) + 1 + min(radius, width - 1 - x);
  int sum = 0;
  for (int dy = -above; dy <= below; ++dy) sum += sums[i + 3 * width * dy];
  out[i] = sum / (columns * (above + 1 + below));
}

void blur(const uint8_t* in, uint8_t* out, int width, int height, int radius) {
  const int bytes = 3 * width * height;
  const int blocks = (bytes + kBlock - 1) / kBlock;
  uint16_t* sums = nullptr;
  CUDA_CHECK(cudaMalloc(&sums, bytes * sizeof(uint16_t)));
  sumAcross<<<blocks, kBlock>>>(in, sums, width, bytes, radius);
  averageDown<<<blocks, kBlock>>>(sums, out, width, height, radius);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(sums));
}
