// Each thread owns a run of the pairs and a column of the counts. It walks through its run in
// order, which makes the pass stable with no ranking at all. One block scans the counts.
#include "course.h"

constexpr int kRadix = 16;
constexpr int kRun = 32;
constexpr int kThreads = 64;
constexpr int kScanners = 512;

__global__ void countRuns(const uint32_t* keys, int* table, int n, int runs, int shift) {
  const int run = blockIdx.x * kThreads + threadIdx.x;
  if (run >= runs) return;
  int seen[kRadix] = {};
  for (int i = run * kRun; i < min(n, (run + 1) * kRun); ++i) ++seen[keys[i] >> shift & 15];
  for (int d = 0; d < kRadix; ++d) table[d * runs + run] = seen[d];
}

__global__ void scanTable(int* table, int size) {
  __shared__ int totals[kScanners];
  const int each = (size + kScanners - 1) / kScanners;
  const int first = threadIdx.x * each;
  const int last = min(first + each, size);
  int sum = 0;
  for (int i = first; i < last; ++i) sum += table[i];
  totals[threadIdx.x] = sum;
  __syncthreads();  // Every stretch has its total.

  if (first >= size) return;
  int before = 0;
  for (int t = 0; t < threadIdx.x; ++t) before += totals[t];
  for (int i = first; i < last; ++i) {
    const int count = table[i];
    table[i] = before;
    before += count;
  }
}

__global__ void moveRuns(const uint32_t* keys, const uint32_t* values, uint32_t* newKeys,
                         uint32_t* newValues, const int* table, int n, int runs, int shift) {
  const int run = blockIdx.x * kThreads + threadIdx.x;
  if (run >= runs) return;
  int next[kRadix];
  for (int d = 0; d < kRadix; ++d) next[d] = table[d * runs + run];
  for (int i = run * kRun; i < min(n, (run + 1) * kRun); ++i) {
    const int place = next[keys[i] >> shift & 15]++;
    newKeys[place] = keys[i];
    newValues[place] = values[i];
  }
}

static void sortByDigit(const uint32_t* keys, const uint32_t* values, uint32_t* newKeys,
                        uint32_t* newValues, int* table, int n, int shift) {
  const int runs = (n + kRun - 1) / kRun;
  const int blocks = (runs + kThreads - 1) / kThreads;
  countRuns<<<blocks, kThreads>>>(keys, table, n, runs, shift);
  scanTable<<<1, kScanners>>>(table, kRadix * runs);
  moveRuns<<<blocks, kThreads>>>(keys, values, newKeys, newValues, table, n, runs, shift);
  CUDA_CHECK(cudaGetLastError());
}

void sortPairs(uint32_t* keys, uint32_t* values, int n) {
  uint32_t* other = nullptr;
  int* table = nullptr;
  CUDA_CHECK(cudaMalloc(&other, 2 * n * sizeof(uint32_t)));
  CUDA_CHECK(cudaMalloc(&table, kRadix * (n / kRun + 1) * sizeof(int)));
  for (int shift = 0; shift < 32; shift += 8) {
    sortByDigit(keys, values, other, other + n, table, n, shift);
    sortByDigit(other, other + n, keys, values, table, n, shift + 4);
  }
  CUDA_CHECK(cudaFree(table));
  CUDA_CHECK(cudaFree(other));
}
