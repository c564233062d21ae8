// Mandelbrot escape counts on 512x512 pixels, at most 128 iterations: pure
// arithmetic, with threads of one warp leaving the loop at different times.
#include "../workload.h"

constexpr int SIZE = 512;
constexpr int MAX_ITER = 128;

__global__ void mandelbrot(int size, int max_iter, int* out) {
  int px = blockIdx.x * blockDim.x + threadIdx.x;
  int py = blockIdx.y * blockDim.y + threadIdx.y;
  float step = 3.0f / size;
  float cx = -2.0f + px * step, cy = -1.5f + py * step;
  float x = 0.0f, y = 0.0f;
  int iter = 0;
  while (iter < max_iter && x * x + y * y <= 4.0f) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    iter++;
  }
  out[py * size + px] = iter;
}

static int reference_pixel(int px, int py) {
  float step = 3.0f / SIZE;
  float cx = -2.0f + px * step, cy = -1.5f + py * step;
  float x = 0.0f, y = 0.0f;
  int iter = 0;
  for (; iter < MAX_ITER && x * x + y * y <= 4.0f; iter++) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
  }
  return iter;
}

int main() {
  const DeviceArray<int> image(SIZE * SIZE);
  timeKernels(
      [&] { mandelbrot<<<dim3(SIZE / 16, SIZE / 16), dim3(16, 16)>>>(SIZE, MAX_ITER, image); });
  // Fused multiply-adds change a few counts on the edge of the set.
  return verdict(
      image, [](int i) { return reference_pixel(i % SIZE, i / SIZE); }, SIZE * SIZE / 500);
}
