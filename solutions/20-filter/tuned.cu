// A stable filter in one pass. Each warp packs its elements in shared memory. The block then learns
// where they go by decoupled look-back: it publishes its count, and adds up those of earlier tiles,
// back to the nearest tile that knows its running total.
#include <limits.h>

#include "course.h"

constexpr int kBlock = 352;
constexpr int kRows = 32;  // Elements that a thread loads.
constexpr int kBlocksPerSm = 4;
constexpr int kWarps = kBlock / 32;
constexpr int kTile = kBlock * kRows;

// A tile's status is 0 until it has counted. Then it is its count plus 1, and at last the bitwise
// complement of its running total, which is negative. They are static, because cudaMalloc and
// cudaFree would take longer than most filters. So one host thread may filter at a time.
struct Progress {
  int tilesTaken;
  int statuses[INT_MAX / kTile + 1];
};
__device__ Progress progress;

// Returns how many elements the earlier tiles keep. One whole warp calls it.
__device__ int keptBefore(int tile, int count, int lane) {
  volatile int* statuses = progress.statuses;
  if (lane == 0) statuses[tile] = count + 1;
  int before = 0;
  unsigned totals = 0;
  for (int earlier = tile - 1 - lane; totals == 0; earlier -= 32) {
    int status = earlier < 0 ? ~0 : 0;
    while (status == 0) status = statuses[earlier];
    totals = __ballot_sync(~0u, status < 0);
    const bool isCovered = (totals & ((1u << lane) - 1)) != 0;  // By a nearer tile's total.
    before += __reduce_add_sync(~0u, isCovered ? 0 : status < 0 ? ~status : status - 1);
  }
  if (lane == 0) statuses[tile] = ~(before + count);
  return before;
}

// Packs those of a warp's next `size` elements that pass, and returns their number.
__device__ int packRows(const int32_t* in, int size, int threshold, int32_t* packed, int lane) {
  int32_t values[kRows];
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    values[row] = 32 * row < size - lane ? (in + lane)[32 * row] : threshold;
  }
  int count = 0;
#pragma unroll
  for (const int32_t value : values) {
    const unsigned votes = __ballot_sync(~0u, value > threshold);
    if (value > threshold) packed[count + __popc(votes & ((1u << lane) - 1))] = value;
    count += __popc(votes);
  }
  return count;
}

// `lead` is how many tiles ahead a block prefetches, so that memory stays busy while blocks wait.
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    filterTiles(const int32_t* in, int32_t* out, int n, int threshold, int lead) {
  __shared__ int32_t packed[kWarps][32 * kRows];
  __shared__ int counts[kWarps];
  __shared__ int tile, tileStart;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;

  // Blocks take tiles in the order in which they start, so none waits for one that is not running.
  if (threadIdx.x == 0) tile = atomicAdd(&progress.tilesTaken, 1);
  const size_t ahead = size_t(blockIdx.x + lead) * kTile + threadIdx.x * kRows;
  if (ahead < n) asm volatile("prefetch.global.L2 [%0];" ::"l"(in + ahead));
  __syncthreads();  // Thread 0 wrote the tile.

  const int first = tile * kTile + warp * 32 * kRows;
  const int count = packRows(in + first, n - first, threshold, packed[warp], lane);
  if (lane == 0) counts[warp] = count;
  __syncthreads();  // Every warp has counted.

  const int other = lane < kWarps ? counts[lane] : 0;
  const int ofLowerWarps = __reduce_add_sync(~0u, lane < warp ? other : 0);
  if (warp == 0) {
    const int before = keptBefore(tile, __reduce_add_sync(~0u, other), lane);
    if (lane == 0) tileStart = before;
  }
  __syncthreads();  // The first warp wrote the tile's start.

  // The first round is cut short, so that each later one fills one cache line.
  const int start = tileStart + ofLowerWarps;
#pragma unroll 4
  for (int i = lane - start % 32; i < count; i += 32) {
    if (i >= 0) out[start + i] = packed[warp][i];
  }
}

int filterStable(const int32_t* in, int32_t* out, int n, int threshold) {
  constexpr int kLead = 100;
  const int tiles = (n - 1) / kTile + 1;
  Progress* address = nullptr;
  CUDA_CHECK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), progress));
  CUDA_CHECK(cudaMemsetAsync(address, 0, (1 + tiles) * sizeof(int)));
  filterTiles<<<tiles, kBlock>>>(in, out, n, threshold, kLead);
  CUDA_CHECK(cudaGetLastError());

  int last = 0;
  CUDA_CHECK(cudaMemcpy(&last, &address->statuses[tiles - 1], sizeof last, cudaMemcpyDeviceToHost));
  return ~last;
}

// Keeping the order costs nothing more.
int filterAnyOrder(const int32_t* in, int32_t* out, int n, int threshold) {
  return filterStable(in, out, n, threshold);
}
