// finding: launch
// A 64x64 block asks for 4096 threads, so the launch fails and the unchecked kernel never runs.
#include <cuda_runtime.h>
#include <cstdio>

const int SIDE = 64;
#ifdef MENDED
const int TILE = 16;
#else
const int TILE = 64;
#endif

__global__ void invert(unsigned char* image, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) image[y * side + x] = 255 - image[y * side + x];
}

int main() {
  static unsigned char image[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; i++) image[i] = i % 200;
  unsigned char* d_image;
  cudaMalloc(&d_image, sizeof(image));
  cudaMemcpy(d_image, image, sizeof(image), cudaMemcpyHostToDevice);
  dim3 block(TILE, TILE), grid(SIDE / TILE, SIDE / TILE);
  invert<<<grid, block>>>(d_image, SIDE);  // blame
  cudaMemcpy(image, d_image, sizeof(image), cudaMemcpyDeviceToHost);
  cudaFree(d_image);
  bool good = true;
  for (int i = 0; i < SIDE * SIDE; i++)
    if (image[i] != 255 - i % 200) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
