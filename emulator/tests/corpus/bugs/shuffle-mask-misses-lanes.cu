// finding: barrier
// All 32 lanes execute a 16-wide shuffle whose mask names only lanes 0 to 15.
#include <cuda_runtime.h>
#include <cstdio>

const int ROWS = 8;
const int COLS = 16;

__global__ void row_sums(const int* matrix, int* sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = matrix[i];
  for (int d = COLS / 2; d > 0; d /= 2)
#ifdef MENDED
    sum += __shfl_down_sync(0xffffffff, sum, d, COLS);
#else
    sum += __shfl_down_sync(0x0000ffff, sum, d, COLS);  // blame
#endif
  if (i % COLS == 0) sums[i / COLS] = sum;
}

int main() {
  static int matrix[ROWS * COLS], sums[ROWS], want[ROWS];
  for (int i = 0; i < ROWS * COLS; i++) want[i / COLS] += matrix[i] = i * 7 % 23;
  int *d_matrix, *d_sums;
  cudaMalloc(&d_matrix, sizeof(matrix));
  cudaMalloc(&d_sums, sizeof(sums));
  cudaMemcpy(d_matrix, matrix, sizeof(matrix), cudaMemcpyHostToDevice);
  row_sums<<<ROWS * COLS / 64, 64>>>(d_matrix, d_sums);
  cudaMemcpy(sums, d_sums, sizeof(sums), cudaMemcpyDeviceToHost);
  cudaFree(d_matrix);
  cudaFree(d_sums);
  bool good = true;
  for (int r = 0; r < ROWS; r++)
    if (sums[r] != want[r]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
