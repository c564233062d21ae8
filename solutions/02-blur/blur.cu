#include "course.h"

constexpr int kChannels = 3;  // Red, green and blue.
constexpr int kSide = 16;     // A block is kSide x kSide threads.

// The mean of one channel over the window around column x of row y, rounded down.
__device__ uint8_t windowMean(const uint8_t* in, int width, int height, int radius, int x, int y,
                              int channel) {
  // BEGIN SOLUTION: Add up the neighbours that lie inside the image, and divide by their number.
  int sum = 0;
  int count = 0;
  for (int row = y - radius; row <= y + radius; ++row) {
    for (int col = x - radius; col <= x + radius; ++col) {
      // Test each coordinate: column -1 has a valid index, that of the end of the row above.
      if (row < 0 || row >= height || col < 0 || col >= width) continue;
      sum += in[(row * width + col) * kChannels + channel];
      ++count;
    }
  }
  return sum / count;
  // SKELETON: return 0;
  // END SOLUTION
}

// Each thread computes one pixel of `out`.
__global__ void blurPixels(const uint8_t* in, uint8_t* out, int width, int height, int radius) {
  // BEGIN SOLUTION: Find this thread's column and row and, if the image has such a pixel, write
  // its channels.
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  for (int channel = 0; channel < kChannels; ++channel) {
    out[(y * width + x) * kChannels + channel] =
        windowMean(in, width, height, radius, x, y, channel);
  }
  // END SOLUTION
}

// Each channel of each pixel of `out` = its mean, rounded down, over the pixels of `in` that are
// at most `radius` columns and rows away. Pixels outside the image do not count.
// Both are device pointers. Channel c of column x in row y is at (y * width + x) * 3 + c.
// width and height are from 1 to 8,192; radius is from 0 to 10.
void blur(const uint8_t* in, uint8_t* out, int width, int height, int radius) {
  // BEGIN SOLUTION: Launch a two-dimensional grid that covers the image.
  const dim3 block(kSide, kSide);
  const dim3 grid((width + kSide - 1) / kSide, (height + kSide - 1) / kSide);
  blurPixels<<<grid, block>>>(in, out, width, height, radius);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
