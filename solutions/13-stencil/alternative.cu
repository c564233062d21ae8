// With a shared tile: a block loads a brick of cells and computes all but its outer layer. Copies
// put the faces into both buffers, and bring the result home.
#include "course.h"

constexpr int kTileX = 16;
constexpr int kTileY = 8;
constexpr int kTileZ = 8;

__global__ void stepInterior(const float* from, float* to, int nx, int ny, int nz, float c0,
                             float c1) {
  __shared__ float tile[kTileZ][kTileY][kTileX];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int x = blockIdx.x * (kTileX - 2) + tx;
  const int y = blockIdx.y * (kTileY - 2) + ty;
  const int firstZ = blockIdx.z * (kTileZ - 2);
  const int depth = min(kTileZ, nz - firstZ);
  const int first = x + nx * (y + ny * firstZ);

  if (x < nx && y < ny) {
    for (int tz = 0; tz < depth; ++tz) tile[tz][ty][tx] = from[first + tz * nx * ny];
  }
  __syncthreads();  // The neighbours were loaded by other threads.

  if (tx == 0 || tx == kTileX - 1 || x >= nx - 1) return;
  if (ty == 0 || ty == kTileY - 1 || y >= ny - 1) return;
  for (int tz = 1; tz < depth - 1; ++tz) {
    const float alongX = tile[tz][ty][tx - 1] + tile[tz][ty][tx + 1];
    const float alongY = tile[tz][ty - 1][tx] + tile[tz][ty + 1][tx];
    const float alongZ = tile[tz - 1][ty][tx] + tile[tz + 1][ty][tx];
    to[first + tz * nx * ny] = c1 * alongX + c1 * alongY + c1 * alongZ - c0 * tile[tz][ty][tx];
  }
}

int tilesFor(int side, int tile) { return max(side - 3, 0) / (tile - 2) + 1; }

void stencil(const float* in, float* out, float* scratch, int nx, int ny, int nz, int steps,
             float c0, float c1) {
  const size_t bytes = sizeof(float) * nx * ny * nz;
  CUDA_CHECK(cudaMemcpy(out, in, bytes, cudaMemcpyDeviceToDevice));
  CUDA_CHECK(cudaMemcpy(scratch, in, bytes, cudaMemcpyDeviceToDevice));

  const dim3 grid(tilesFor(nx, kTileX), tilesFor(ny, kTileY), tilesFor(nz, kTileZ));
  float* const buffers[] = {out, scratch};
  for (int step = 0; step < steps; ++step) {
    stepInterior<<<grid, dim3(kTileX, kTileY)>>>(buffers[step % 2], buffers[1 - step % 2], nx, ny,
                                                 nz, c0, c1);
    CUDA_CHECK(cudaGetLastError());
  }
  if (steps % 2 == 1) CUDA_CHECK(cudaMemcpy(out, scratch, bytes, cudaMemcpyDeviceToDevice));
}
