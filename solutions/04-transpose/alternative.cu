// With one thread for each element, small tiles, and no padding: each row of the tile is permuted
// differently, which spreads a column over the banks just as well.
#include "course.h"

constexpr unsigned kTile = 16;

__global__ void transposeSwizzled(const float* in, float* out, unsigned rows, unsigned cols) {
  __shared__ float tile[kTile * kTile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;

  unsigned row = blockIdx.x * kTile + y;
  unsigned col = blockIdx.y * kTile + x;
  if (row < rows && col < cols) tile[y * kTile + (x ^ y)] = in[row * cols + col];
  __syncthreads();  // Thread (x, y) writes what thread (y, x) read.
  row = blockIdx.x * kTile + x;
  col = blockIdx.y * kTile + y;
  if (row < rows && col < cols) out[col * rows + row] = tile[x * kTile + (x ^ y)];
}

void transpose(const float* in, float* out, int rows, int cols) {
  const dim3 grid((rows + kTile - 1) / kTile, (cols + kTile - 1) / kTile);
  transposeSwizzled<<<grid, dim3(kTile, kTile)>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}
