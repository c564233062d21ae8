// finding: out-of-bounds
// The first matrix is launched with the second one's row count, so four strided writes land 508 to 2044 bytes past its
// end, where the next allocation normally lies.
#include <cuda_runtime.h>
#include <cstdio>

const int COLS = 128;
const int ROWS_A = 8;
const int ROWS_B = 12;

__global__ void number_rows(int* matrix, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) matrix[row * cols + cols - 1] = row + 1;  // blame
}

static bool numbered(const int* matrix, int rows) {
  for (int i = 0; i < rows * COLS; i++)
    if (matrix[i] != (i % COLS == COLS - 1 ? i / COLS + 1 : 0)) return false;
  return true;
}

int main() {
  static int a[ROWS_A * COLS], b[ROWS_B * COLS];
  int *d_a, *d_b;
  cudaMalloc(&d_a, sizeof(a));
  cudaMalloc(&d_b, sizeof(b));
  cudaMemset(d_a, 0, sizeof(a));
  cudaMemset(d_b, 0, sizeof(b));
#ifdef MENDED
  number_rows<<<1, 32>>>(d_a, ROWS_A, COLS);
#else
  number_rows<<<1, 32>>>(d_a, ROWS_B, COLS);  // blame
#endif
  number_rows<<<1, 32>>>(d_b, ROWS_B, COLS);
  cudaMemcpy(a, d_a, sizeof(a), cudaMemcpyDeviceToHost);
  cudaMemcpy(b, d_b, sizeof(b), cudaMemcpyDeviceToHost);
  cudaFree(d_a);
  cudaFree(d_b);
  bool good = numbered(a, ROWS_A) && numbered(b, ROWS_B);
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
