// Course kernels: transposes, reductions and matrix products, on small integers so that the results
// are exact.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{1952};

constexpr int TILE = 32, MTILE = 16, BLOCK = 256;

extern "C" __global__ void transpose_naive(const float* in, float* out, int width, int height) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}

extern "C" __global__ void transpose_tiled(const float* in, float* out, int width, int height) {
  __shared__ float tile[TILE][TILE];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void transpose_padded(const float* in, float* out, int width, int height) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void reduce_interleaved(const float* in, float* out, int n) {
  __shared__ float s[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0.f;
  __syncthreads();
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    if (t % (2 * stride) == 0) s[t] += s[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

extern "C" __global__ void reduce_strided_index(const float* in, float* out, int n) {
  __shared__ float s[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0.f;
  __syncthreads();
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    int index = 2 * stride * t;
    if (index < blockDim.x) s[index] += s[index + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

extern "C" __global__ void reduce_sequential(const float* in, float* out, int n) {
  __shared__ float s[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0.f;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) s[t] += s[t + stride];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

extern "C" __global__ void matmul_naive_x_is_column(const float* a, const float* b, float* c,
                                                    int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || col >= n) return;
  float sum = 0.f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

extern "C" __global__ void matmul_naive_x_is_row(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  float sum = 0.f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

extern "C" __global__ void matmul_tiled_x_is_column(const float* a, const float* b, float* c,
                                                    int n) {
  __shared__ float tileA[MTILE][MTILE], tileB[MTILE][MTILE];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * MTILE + ty,
      col = blockIdx.x * MTILE + tx;
  float sum = 0.f;
  for (int base = 0; base < n; base += MTILE) {
    tileA[ty][tx] = row < n && base + tx < n ? a[row * n + base + tx] : 0.f;
    tileB[ty][tx] = base + ty < n && col < n ? b[(base + ty) * n + col] : 0.f;
    __syncthreads();
    for (int k = 0; k < MTILE; k++) sum += tileA[ty][k] * tileB[k][tx];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

int main() {
  const int width = 96, height = 64, count = 2000, n = 40;
  const dim3 tiles(width / TILE, height / TILE), tileBlock(TILE, TILE), grid(3, 3),
      block(MTILE, MTILE);
  Buffer<float> image(lcg.draw<float>(width * height, 255)), t1(width * height), t2(width * height),
      t3(width * height);
  RUN(transpose_naive, tiles, tileBlock, t1, image.p, t1.p, width, height);
  RUN(transpose_tiled, tiles, tileBlock, t2, image.p, t2.p, width, height);
  RUN(transpose_padded, tiles, tileBlock, t3, image.p, t3.p, width, height);
  Buffer<float> values(lcg.draw<float>(count, 255)), r1(8), r2(8), r3(8);
  RUN(reduce_interleaved, 8, BLOCK, r1, values.p, r1.p, count);
  RUN(reduce_strided_index, 8, BLOCK, r2, values.p, r2.p, count);
  RUN(reduce_sequential, 8, BLOCK, r3, values.p, r3.p, count);
  Buffer<float> a(lcg.draw<float>(n * n, 7)), b(lcg.draw<float>(n * n, 7)), c1(n * n), c2(n * n),
      c3(n * n);
  RUN(matmul_naive_x_is_column, grid, block, c1, a.p, b.p, c1.p, n);
  RUN(matmul_naive_x_is_row, grid, block, c2, a.p, b.p, c2.p, n);
  RUN(matmul_tiled_x_is_column, grid, block, c3, a.p, b.p, c3.p, n);
}
