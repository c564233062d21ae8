// finding: race,uninitialized
// No __syncthreads separates loading the tiles from using them, so threads read tile elements that other threads may
// not have stored yet.
#include <cuda_runtime.h>
#include <cstdio>

const int N = 32;
const int TILE = 8;

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
  float sum = 0.0f;
  for (int base = 0; base < n; base += TILE) {
    left[y][x] = a[row * n + base + x];     // blame
    right[y][x] = b[(base + y) * n + col];  // blame
#ifdef MENDED
    __syncthreads();
#endif
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];  // blame
    __syncthreads();
  }
  c[row * n + col] = sum;
}

int main() {
  static float a[N * N], b[N * N], c[N * N];
  for (int i = 0; i < N * N; i++) a[i] = i % 7 - 3, b[i] = i % 5 - 2;
  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, sizeof(a));
  cudaMalloc(&d_b, sizeof(b));
  cudaMalloc(&d_c, sizeof(c));
  cudaMemcpy(d_a, a, sizeof(a), cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, sizeof(b), cudaMemcpyHostToDevice);
  matmul<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(d_a, d_b, d_c, N);
  cudaMemcpy(c, d_c, sizeof(c), cudaMemcpyDeviceToHost);
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
  bool good = true;
  for (int i = 0; i < N * N; i++) {
    float want = 0.0f;
    for (int k = 0; k < N; k++) want += a[i / N * N + k] * b[k * N + i % N];
    if (c[i] != want) good = false;
  }
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
