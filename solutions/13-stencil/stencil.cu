#include "course.h"

// BEGIN SOLUTION
constexpr int kBlockX = 32;  // A warp is one row, so its loads are contiguous.
constexpr int kBlockY = 4;
constexpr int kDepth = 8;  // Cells that one thread computes, along z.

int blocksFor(int cells, int perBlock) { return (cells + perBlock - 1) / perBlock; }

// END SOLUTION
// One step, from the grid `from` to the grid `to`.
__global__ void jacobiStep(const float* from, float* to, int nx, int ny, int nz, float c0,
                           float c1) {
  // BEGIN SOLUTION: Compute this thread's cells. Start with one cell a thread; when that passes,
  // make it load less.
  const int x = blockIdx.x * kBlockX + threadIdx.x;
  const int y = blockIdx.y * kBlockY + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const bool onSide = x == 0 || x == nx - 1 || y == 0 || y == ny - 1;
  const int firstZ = blockIdx.z * kDepth;
  const int endZ = min(firstZ + kDepth, nz);
  const int plane = nx * ny;

  // Three registers slide up the column, so each of its values is loaded once.
  int i = x + nx * (y + ny * firstZ);
  float below = firstZ > 0 ? from[i - plane] : 0.0f;
  float centre = from[i];
  for (int z = firstZ; z < endZ; ++z, i += plane) {
    const float above = z + 1 < nz ? from[i + plane] : 0.0f;
    if (onSide || z == 0 || z == nz - 1) {
      to[i] = centre;
    } else {
      const float sum = above + below + from[i + nx] + from[i - nx] + from[i + 1] + from[i - 1];
      to[i] = c1 * sum - c0 * centre;
    }
    below = centre;
    centre = above;
  }
  // END SOLUTION
}

// out = the grid `in` after `steps` steps, at least one. In a step, each interior cell becomes
// c1 * (the sum of its six neighbours) - c0 * (itself), and the cells on the faces stay as they
// are. Cell (x, y, z) is at x + nx * (y + ny * z), and each side is from 1 to 2048. All three are
// device pointers. `out` and `scratch` arrive uninitialised, faces included; `in` must not change.
void stencil(const float* in, float* out, float* scratch, int nx, int ny, int nz, int steps,
             float c0, float c1) {
  // BEGIN SOLUTION: Launch the steps, so that each reads what the one before wrote and the last
  // writes `out`.
  const dim3 block(kBlockX, kBlockY);
  const dim3 grid(blocksFor(nx, kBlockX), blocksFor(ny, kBlockY), blocksFor(nz, kDepth));

  const float* from = in;
  for (int stepsLeft = steps; stepsLeft > 0; --stepsLeft) {
    float* to = stepsLeft % 2 == 1 ? out : scratch;
    jacobiStep<<<grid, block>>>(from, to, nx, ny, nz, c0, c1);
    CUDA_CHECK(cudaGetLastError());
    from = to;
  }
  // END SOLUTION
}
