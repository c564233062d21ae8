#include "course.h"

constexpr int kBlock = 256;
constexpr int kLanes = 32;  // Threads that share a row: a power of two, up to a warp.

// Each group of kLanes neighbouring threads computes one element of y.
__global__ void multiplyRows(const int32_t* rowStarts, const int32_t* columns, const float* values,
                             const float* x, float* y, int rows) {
  // BEGIN SOLUTION: Share the row's entries among the lanes, combine their sums, and store the
  // total.
  const int thread = blockIdx.x * kBlock + threadIdx.x;
  const int row = thread / kLanes;
  const int lane = thread % kLanes;

  // A thread with no row or no entry brings zero: the shuffles need every lane.
  float sum = 0.0f;
  if (row < rows) {
    const int end = rowStarts[row + 1];
    for (int j = rowStarts[row] + lane; j < end; j += kLanes) sum += values[j] * x[columns[j]];
  }

  for (int offset = kLanes / 2; offset > 0; offset /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, offset, kLanes);
  }
  if (row < rows && lane == 0) y[row] = sum;
  // END SOLUTION
}

// y = A * x, for a rows x cols matrix A in CSR form: row r has the entries j in
// [rowStarts[r], rowStarts[r + 1]), and entry j is values[j], in column columns[j].
// All five are device pointers. Rows may be empty or very long. y arrives uninitialised.
void spmv(const int32_t* rowStarts, const int32_t* columns, const float* values, const float* x,
          float* y, int rows, int cols, int nonzeros) {
  // BEGIN SOLUTION: Launch enough threads for every row.
  const int threads = rows * kLanes;
  multiplyRows<<<(threads + kBlock - 1) / kBlock, kBlock>>>(rowStarts, columns, values, x, y, rows);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
