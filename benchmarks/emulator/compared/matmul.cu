// C = A*B for 256x256 floats with 16x16 shared-memory tiles: dominated by
// shared loads and multiply-adds. Inputs keep every result exact.
#include "../workload.h"

constexpr int N = 256;
constexpr int TILE = 16;

__global__ void matmul(int n, const float* a, const float* b, float* c) {
  __shared__ float tile_a[TILE][TILE];
  __shared__ float tile_b[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx;
  int row = blockIdx.y * TILE + ty;
  float sum = 0.0f;
  for (int base = 0; base < n; base += TILE) {
    tile_a[ty][tx] = a[row * n + base + tx];
    tile_b[ty][tx] = b[(base + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tile_a[ty][k] * tile_b[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

int main() {
  const auto a = generate<float>(N * N, [](int i) { return i % 13 - 6; });
  const auto b = generate<float>(N * N, [](int i) { return i % 11 - 5; });
  const DeviceArray<float> deviceA(a), deviceB(b), c(N * N);
  timeKernels(
      [&] { matmul<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(N, deviceA, deviceB, c); });
  return verdict(c, [&](int i) {
    float sum = 0;
    for (int k = 0; k < N; k++) sum += a[i / N * N + k] * b[k * N + i % N];
    return sum;
  });
}
