#include "course.h"

constexpr int kChannels = 3;  // Red, green and blue.
constexpr int kSide = 16;     // A block is kSide x kSide threads.

// The mean of one channel over the window around column x of row y, rounded down.
__device__ uint8_t windowMean(const uint8_t* in, int width, int height, int radius, int x, int y,
                              int channel) {
  // YOUR CODE HERE: Add up the neighbours that lie inside the image, and divide by their number.
  return 0;
}

// Each thread computes one pixel of `out`.
__global__ void blurPixels(const uint8_t* in, uint8_t* out, int width, int height, int radius) {
  // YOUR CODE HERE: Find this thread's column and row and, if the image has such a pixel, write
  // its channels.
}

// Each channel of each pixel of `out` = its mean, rounded down, over the pixels of `in` that are
// at most `radius` columns and rows away. Pixels outside the image do not count.
// Both are device pointers. Channel c of column x in row y is at (y * width + x) * 3 + c.
// width and height are from 1 to 8,192; radius is from 0 to 10.
void blur(const uint8_t* in, uint8_t* out, int width, int height, int radius) {
  // YOUR CODE HERE: Launch a two-dimensional grid that covers the image.
}
