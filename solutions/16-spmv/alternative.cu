// One thread an entry, which is balanced whatever the rows are like. Each thread finds its row by
// binary search and adds its product atomically.
#include "course.h"

constexpr int kThreads = 128;

__global__ void addEntries(const int32_t* rowStarts, const int32_t* columns, const float* values,
                           const float* x, float* y, int rows, int nonzeros) {
  const int entry = blockIdx.x * kThreads + threadIdx.x;
  if (entry >= nonzeros) return;
  int low = 0;  // rowStarts[low] <= entry < rowStarts[high]
  int high = rows;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    if (rowStarts[middle] <= entry) {
      low = middle;
    } else {
      high = middle;
    }
  }
  atomicAdd(&y[low], values[entry] * x[columns[entry]]);
}

void spmv(const int32_t* rowStarts, const int32_t* columns, const float* values, const float* x,
          float* y, int rows, int /*cols*/, int nonzeros) {
  CUDA_CHECK(cudaMemset(y, 0, rows * sizeof(float)));
  const int blocks = (nonzeros + kThreads - 1) / kThreads;
  addEntries<<<blocks, kThreads>>>(rowStarts, columns, values, x, y, rows, nonzeros);
  CUDA_CHECK(cudaGetLastError());
}
