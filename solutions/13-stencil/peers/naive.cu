// One thread per cell, and one launch per step. It is a right answer, so students do not get it.
#include "course.h"

__global__ void naiveStep(const float* before, float* after, int nx, int ny, int nz, float c0,
                          float c1) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= nx || y >= ny || z >= nz) return;
  const int plane = nx * ny;
  const int index = x + nx * y + plane * z;
  const float* cell = before + index;
  const bool onFace = x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1;
  after[index] =
      onFace ? *cell
             : c1 * (cell[plane] + cell[-plane] + cell[nx] + cell[-nx] + cell[1] + cell[-1]) -
                   c0 * *cell;
}

void stencil(const float* in, float* out, float* scratch, int nx, int ny, int nz, int steps,
             float c0, float c1) {
  const dim3 block(64, 4, 1);
  const dim3 grid((nx + block.x - 1) / block.x, (ny + block.y - 1) / block.y, nz);
  for (int left = steps; left > 0; --left) {
    float* after = left % 2 == 1 ? out : scratch;
    naiveStep<<<grid, block>>>(in, after, nx, ny, nz, c0, c1);
    in = after;
  }
}
