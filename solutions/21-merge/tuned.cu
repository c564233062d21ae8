// Merge path, as in the lesson, with less waiting. A first launch finds the ends of all tiles, with
// several lanes for each search. In the second, a thread issues all its loads at once, and keeps
// the two keys that it compares in registers.
#include <limits.h>

#include "course.h"

constexpr int kBlock = 256;
constexpr int kItems = 15;  // Outputs per thread. An odd number avoids bank conflicts.
constexpr int kBlocksPerSm = 6;
constexpr int kTile = kBlock * kItems;
constexpr int kLanes = 8;  // Of one search in global memory.

// The co-rank of each tile's start. They are static, because cudaMalloc and cudaFree would take
// longer than most merges. So one merge may run at a time.
__device__ int splits[INT_MAX / kTile + 2];

// In each step, kLanes neighbouring lanes try evenly spaced guesses, and keep the gap that is
// right.
__global__ void findSplits(const int32_t* a, const int32_t* b, int m, int n, int tiles) {
  const int tile = (blockIdx.x * blockDim.x + threadIdx.x) / kLanes;
  const int lane = threadIdx.x % kLanes;
  const int k = tile < tiles ? tile * kTile : m + n;
  const unsigned group = (~0u >> (32 - kLanes)) << (threadIdx.x % 32 - lane);
  int low = max(0, k - n);
  int high = min(k, m);
  while (__any_sync(~0u, low < high)) {
    const int gap = (high - low) / (kLanes + 1) + 1;
    const int guess = low + (lane + 1) * gap - 1;
    const bool tooSmall = guess < high && a[guess] <= b[k - guess - 1];
    low += __popc(__ballot_sync(~0u, tooSmall) & group) * gap;
    high = min(high, low + gap - 1);
  }
  if (lane == 0 && tile <= tiles) splits[tile] = low;
}

// Stores in order[begin..begin + kItems) where in `tile` those outputs are. The tile has `countA`
// keys of a, and then those of b, up to `count`. One more key after them may be read.
__device__ void mergeItems(const int32_t* tile, int countA, int count, int begin, uint16_t* order) {
  int i = max(0, begin - (count - countA));
  for (int high = min(begin, countA); i < high;) {
    const int guess = (i + high) >> 1;
    const bool tooSmall = tile[guess] <= tile[countA + begin - guess - 1];
    i = tooSmall ? guess + 1 : i;
    high = tooSmall ? high : guess;
  }
  int j = countA + begin - i;
  int32_t ofA = tile[i];
  int32_t ofB = tile[j];
#pragma unroll
  for (int item = 0; item < kItems; ++item) {
    const bool fromA = j >= count || (i < countA && ofA <= ofB);
    const int taken = fromA ? i++ : j++;
    order[begin + item] = taken;
    const int32_t next = tile[taken + 1];
    ofA = fromA ? next : ofA;
    ofB = fromA ? ofB : next;
  }
}

template <bool kWhole>
__device__ void mergeTile(const int32_t* a, const int32_t* b, int32_t* keys, int32_t* sources,
                          int m, int size, int32_t* tile, uint16_t* order) {
  const int count = kWhole ? kTile : size;
  const int t = threadIdx.x;
  const int first = blockIdx.x * kTile;
  const int firstA = splits[blockIdx.x];
  const int countA = splits[blockIdx.x + 1] - firstA;
  const int shiftB = first - firstA - countA;  // From a place in the tile to one in b.

  int32_t loaded[kItems];
#pragma unroll
  for (int item = 0; item < kItems; ++item) {
    const int p = item * kBlock + t;
    loaded[item] = p < count ? (p < countA ? a + firstA : b + shiftB)[p] : 0;
  }
#pragma unroll
  for (int item = 0; item < kItems; ++item) tile[item * kBlock + t] = loaded[item];
  if (t == 0) tile[kTile] = 0;
  __syncthreads();  // Other threads loaded the keys that this one merges.

  if (t * kItems < count) mergeItems(tile, countA, count, t * kItems, order);
  __syncthreads();  // Other threads merged the outputs that this one stores.

#pragma unroll
  for (int item = 0; item < kItems; ++item) {
    const int k = item * kBlock + t;
    if (!kWhole && k >= count) break;
    const int p = order[k];
    keys[first + k] = tile[p];
    sources[first + k] = p + (p < countA ? firstA : m + shiftB);
  }
}

__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    mergeTiles(const int32_t* a, const int32_t* b, int32_t* keys, int32_t* sources, int m, int n) {
  __shared__ int32_t tile[kTile + 1];
  __shared__ uint16_t order[kTile];
  const int size = m + n - blockIdx.x * kTile;
  if (size >= kTile) {
    mergeTile<true>(a, b, keys, sources, m, size, tile, order);
  } else {
    mergeTile<false>(a, b, keys, sources, m, size, tile, order);
  }
}

void mergeSorted(const int32_t* a, const int32_t* b, int32_t* keys, int32_t* sources, int m,
                 int n) {
  constexpr int kSearchBlock = 64;
  const int tiles = (m + n - 1) / kTile + 1;
  findSplits<<<tiles * kLanes / kSearchBlock + 1, kSearchBlock>>>(a, b, m, n, tiles);
  mergeTiles<<<tiles, kBlock>>>(a, b, keys, sources, m, n);
  CUDA_CHECK(cudaGetLastError());
}
