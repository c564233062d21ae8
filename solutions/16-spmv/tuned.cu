// The entries are shared out evenly, whichever rows they are in. A warp multiplies a chunk of them
// with coalesced loads, and then adds up each row's products from shared memory. So neither short
// nor long rows leave lanes idle while the matrix is read.
#include <limits.h>

#include "course.h"

constexpr int kBlock = 256;
constexpr int kBlocksPerSm = 4;
constexpr int kItems = 8;  // Entries of a chunk that one lane loads.
constexpr int kChunk = 32 * kItems;
constexpr int kWarps = kBlock / 32;
constexpr int kShortRow = 32;  // Up to this many products, one lane adds them alone.
constexpr int kMaxWarps = 1 << 15;

struct Matrix {
  const int32_t* rowStarts;
  const int32_t* columns;
  const float* values;
  int rows, nonzeros;
};

// A row that several warps share is added up in the mailbox of the first of them. It holds a count
// of entries and their sum, and is empty again when the row is complete. Mailboxes are static, so
// one product may run at a time.
__device__ unsigned long long mailboxes[kMaxWarps];

// Adds the sum of `count` entries to a shared row. No warp waits: the last one stores the result.
__device__ void addToSharedRow(const Matrix& matrix, float* y, int row, int span, int count,
                               float sum) {
  const int start = matrix.rowStarts[row];
  unsigned long long* mailbox = &mailboxes[start / span];
  while (count < matrix.rowStarts[row + 1] - start) {
    if (atomicCAS(mailbox, 0, uint64_t(count) << 32 | __float_as_uint(sum)) == 0) return;
    const uint64_t other = atomicExch(mailbox, 0);
    count += other >> 32;
    sum += __uint_as_float(uint32_t(other));
  }
  y[row] = sum;
}

// The row that holds `entry`, or `rows` if there is none. The warp tries 32 rows at a time.
__device__ int rowOf(const Matrix& matrix, int entry, int lane) {
  const auto lanesUpToEntry = [&](int first, int step) {
    const int row = first + lane * step;
    const bool reached = row <= matrix.rows && __ldg(&matrix.rowStarts[row]) <= entry;
    return __popc(__ballot_sync(~0u, reached));
  };
  // First look where it would be if all rows were of one length.
  const int near = max(int(__fdividef(entry, matrix.nonzeros) * matrix.rows) - 16, 0);
  const int lanes = lanesUpToEntry(near, 1);
  if (lanes > 0 && lanes < 32) return near + lanes - 1;

  int low = 0;
  for (int size = matrix.rows + 1; size > 1;) {
    size = (size + 31) / 32;
    low += (lanesUpToEntry(low, size) - 1) * size;
  }
  return low;
}

// One word of padding after every 32 keeps rows of equal length in different banks.
__device__ int padded(int i) { return i + (i >> 5); }

// Each lane gets the sum of its own stretch of the products. The whole warp adds the long ones.
__device__ float sumOfStretch(const float* products, int from, int to, int lane) {
  const bool isLong = to - from > kShortRow;
  float own = 0;
  if (!isLong) {
#pragma unroll 4
    for (int i = from; i < to; ++i) own += products[padded(i)];
  }
  for (unsigned waiting = __ballot_sync(~0u, isLong); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1;
    const int first = __shfl_sync(~0u, from, owner) + lane;
    const int end = __shfl_sync(~0u, to, owner);
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      if (first + 32 * i < end) sum += products[padded(first) + 33 * i];
    }
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0u, sum, mask);
    if (lane == owner) own = sum;
  }
  return own;
}

struct Entries {
  int32_t columns[kItems];
  float values[kItems];

  // The matrix is read once, so it should not push x out of the caches.
  __device__ void load(const Matrix& matrix, int first, int end) {
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      const bool exists = 32 * i < end - first;
      columns[i] = exists ? __ldcs(matrix.columns + first + 32 * i) : 0;
      values[i] = exists ? __ldcs(matrix.values + first + 32 * i) : 0;
    }
  }
};

// Each warp takes `span` entries.
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    multiplySpans(Matrix matrix, const float* __restrict__ x, float* __restrict__ y, int span) {
  __shared__ float allProducts[kWarps][kChunk + kItems];
  float* products = allProducts[threadIdx.x / 32];
  const int thread = blockIdx.x * kBlock + threadIdx.x;
  const int lane = thread % 32;
  const int begin = min(thread / 32 * span, matrix.nonzeros);
  const int end = min(begin + span, matrix.nonzeros);
  Entries entries;
  entries.load(matrix, begin + lane, end);

  // Empty rows are shared out separately, because any number of them may lie in one span.
  for (int r = thread; r < matrix.rows; r += gridDim.x * kBlock) {
    if (__ldg(&matrix.rowStarts[r]) == __ldg(&matrix.rowStarts[r + 1])) y[r] = 0;
  }

  int row = rowOf(matrix, begin, lane);
  float carry = 0;  // What earlier chunks have added to `row`.
  for (int chunk = begin; chunk < end; chunk += kChunk) {
    const int chunkEnd = min(chunk + kChunk, end);
    const auto startOf = [&](int r) {
      return r <= matrix.rows ? __ldg(&matrix.rowStarts[r]) : INT_MAX;
    };
    int from = startOf(row + lane);
    int to = startOf(row + lane + 1);
    __syncwarp();  // All lanes have read the last chunk's products.
#pragma unroll
    for (int i = 0; i < kItems; ++i) {
      products[33 * i + lane] = entries.values[i] * x[entries.columns[i]];
    }
    entries.load(matrix, chunkEnd + lane, end);  // They travel while we add.
    __syncwarp();                                // Other lanes wrote the products.

    while (true) {
      float sum = sumOfStretch(products, max(from - chunk, 0), min(to, chunkEnd) - chunk, lane);
      if (lane == 0) sum += carry;
      const bool ends = to <= chunkEnd;
      if (ends && from >= begin && from < to) y[row + lane] = sum;
      if (ends && from < begin) addToSharedRow(matrix, y, row, span, to - begin, sum);

      const int ended = __popc(__ballot_sync(~0u, ends));
      carry = ended < 32 ? __shfl_sync(~0u, sum, ended) : 0;
      row += ended;
      const int reached = __shfl_sync(~0u, to, 31);
      if (reached >= chunkEnd) break;
      if (__all_sync(~0u, from == to)) row = rowOf(matrix, reached, lane);  // Skips empty rows.
      from = startOf(row + lane);
      to = startOf(row + lane + 1);
    }
  }
  const int unfinished = end - max(__ldg(&matrix.rowStarts[row]), begin);
  if (lane == 0 && unfinished > 0) addToSharedRow(matrix, y, row, span, unfinished, carry);
}

void spmv(const int32_t* rowStarts, const int32_t* columns, const float* values, const float* x,
          float* y, int rows, int cols, int nonzeros) {
  int device, multiprocessors;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));

  // All warps run at once, so each searches for its first row only once.
  const int mostBlocks = min(multiprocessors * kBlocksPerSm, kMaxWarps / kWarps);
  const int span = ((nonzeros - 1) / (mostBlocks * kWarps * kChunk) + 1) * kChunk;
  const int blocks = max((nonzeros - 1) / (span * kWarps) + 1, min(rows / kBlock, mostBlocks));
  multiplySpans<<<blocks, kBlock>>>({rowStarts, columns, values, rows, nonzeros}, x, y, span);
  CUDA_CHECK(cudaGetLastError());
}
