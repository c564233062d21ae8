// With no global atomics: each block writes its histogram to a row of a table, and a second kernel
// sums the columns. Values are loaded four at a time.
#include "course.h"

constexpr int kThreads = 128;
constexpr int kMostBlocks = 128;

__global__ void countIntoRows(const uint16_t* values, int n, uint32_t* table, int bins) {
  extern __shared__ uint32_t row[];
  for (int b = threadIdx.x; b < bins; b += kThreads) row[b] = 0;
  __syncthreads();  // The row is clear.

  const int thread = blockIdx.x * kThreads + threadIdx.x;
  for (int i = thread; i < n / 4; i += gridDim.x * kThreads) {
    const ushort4 four = reinterpret_cast<const ushort4*>(values)[i];
    atomicAdd(&row[four.x], 1);
    atomicAdd(&row[four.y], 1);
    atomicAdd(&row[four.z], 1);
    atomicAdd(&row[four.w], 1);
  }
  if (thread < n % 4) atomicAdd(&row[values[n - 1 - thread]], 1);
  __syncthreads();  // The row is complete.

  for (int b = threadIdx.x; b < bins; b += kThreads) table[blockIdx.x * bins + b] = row[b];
}

__global__ void sumColumns(const uint32_t* table, int rows, uint32_t* counts, int bins) {
  const int b = blockIdx.x * kThreads + threadIdx.x;
  if (b >= bins) return;
  uint32_t sum = 0;
  for (int row = 0; row < rows; ++row) sum += table[row * bins + b];
  counts[b] = sum;
}

void histogram(const uint16_t* values, int n, uint32_t* counts, int bins) {
  const int rows = min(n / 4096 + 1, kMostBlocks);
  uint32_t* table = nullptr;
  CUDA_CHECK(cudaMalloc(&table, rows * bins * sizeof(uint32_t)));
  countIntoRows<<<rows, kThreads, bins * sizeof(uint32_t)>>>(values, n, table, bins);
  sumColumns<<<(bins + kThreads - 1) / kThreads, kThreads>>>(table, rows, counts, bins);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(table));
}
