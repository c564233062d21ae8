// finding: misaligned
// Rows with a pitch of 17 floats are read through a float4 pointer, so three rows in four start off a 16-byte boundary.
#include <cuda_runtime.h>
#include <cstdio>

const int ROWS = 64;
const int COLS = 16;
#ifdef MENDED
const int PITCH = COLS + 4;
#else
const int PITCH = COLS + 1;
#endif

__global__ void row_sums(const float* matrix, float* sums, int pitch) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  const float4* quads = reinterpret_cast<const float4*>(matrix + row * pitch);
  float sum = 0.0f;
  for (int k = 0; k < COLS / 4; k++) {
    float4 q = quads[k];  // blame
    sum += q.x + q.y + q.z + q.w;
  }
  sums[row] = sum;
}

int main() {
  static float matrix[ROWS * PITCH], sums[ROWS], want[ROWS];
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLS; c++) want[r] += matrix[r * PITCH + c] = r + c;
  float *d_matrix, *d_sums;
  cudaMalloc(&d_matrix, sizeof(matrix));
  cudaMalloc(&d_sums, sizeof(sums));
  cudaMemcpy(d_matrix, matrix, sizeof(matrix), cudaMemcpyHostToDevice);
  row_sums<<<ROWS / 32, 32>>>(d_matrix, d_sums, PITCH);
  cudaMemcpy(sums, d_sums, sizeof(sums), cudaMemcpyDeviceToHost);
  cudaFree(d_matrix);
  cudaFree(d_sums);
  bool good = true;
  for (int r = 0; r < ROWS; r++)
    if (sums[r] != want[r]) good = false;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
