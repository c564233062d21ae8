// Reuse in registers as well: a block takes 64 x 64 elements of c in thin slices of k, and each
// thread keeps 4 x 4 sums.
#include "course.h"

constexpr int kSide = 16;
constexpr int kEach = 4;
constexpr int kTile = kSide * kEach;
constexpr int kDepth = 8;

__global__ void multiplyInRegisters(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float aSlice[kTile][kDepth];
  __shared__ float bSlice[kDepth][kTile];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  const int tx = threadIdx.x % kSide;
  const int ty = threadIdx.x / kSide;

  float sums[kEach][kEach] = {};
  for (int start = 0; start < k; start += kDepth) {
    for (int e = threadIdx.x; e < kTile * kDepth; e += kSide * kSide) {
      const int aRow = top + e / kDepth, aCol = start + e % kDepth;
      const int bRow = start + e / kTile, bCol = left + e % kTile;
      aSlice[e / kDepth][e % kDepth] = aRow < m && aCol < k ? a[aRow * k + aCol] : 0.0f;
      bSlice[e / kTile][e % kTile] = bRow < k && bCol < n ? b[bRow * n + bCol] : 0.0f;
    }
    __syncthreads();  // The slices are whole.
    for (int i = 0; i < kDepth; ++i) {
      for (int y = 0; y < kEach; ++y) {
        for (int x = 0; x < kEach; ++x) {
          sums[y][x] += aSlice[y * kSide + ty][i] * bSlice[i][x * kSide + tx];
        }
      }
    }
    __syncthreads();  // They are no longer needed.
  }

  for (int y = 0; y < kEach; ++y) {
    for (int x = 0; x < kEach; ++x) {
      const int row = top + y * kSide + ty, col = left + x * kSide + tx;
      if (row < m && col < n) c[row * n + col] = sums[y][x];
    }
  }
}

void tiledMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  const dim3 grid((n + kTile - 1) / kTile, (m + kTile - 1) / kTile);
  multiplyInRegisters<<<grid, kSide * kSide>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}
