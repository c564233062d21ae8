// finding: out-of-bounds
// A transpose of a 24x40 matrix reads in[col * cols + row] instead of in[row * cols + col], which runs past the input
// because the matrix is not square.
#include <cuda_runtime.h>
#include <cstdio>

const int ROWS = 24;
const int COLS = 40;

__global__ void transpose(const int* in, int* out, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) {
#ifdef MENDED
    int value = in[row * cols + col];
#else
    int value = in[col * cols + row];  // blame
#endif
    out[col * rows + row] = value;
  }
}

int main() {
  static int in[ROWS * COLS], out[COLS * ROWS];
  for (int i = 0; i < ROWS * COLS; i++) in[i] = i + 1;
  int *d_out, *d_in;
  cudaMalloc(&d_out, sizeof(out));
  cudaMalloc(&d_in, sizeof(in));
  cudaMemcpy(d_in, in, sizeof(in), cudaMemcpyHostToDevice);
  dim3 block(16, 16), grid((COLS + 15) / 16, (ROWS + 15) / 16);
  transpose<<<grid, block>>>(d_in, d_out, ROWS, COLS);
  cudaMemcpy(out, d_out, sizeof(out), cudaMemcpyDeviceToHost);
  cudaFree(d_in);
  cudaFree(d_out);
  bool good = true;
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLS; c++)
      if (out[c * ROWS + r] != in[r * COLS + c]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
