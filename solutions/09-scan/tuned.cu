// A scan in one pass, by decoupled look-back: each element is read once and written once. A block
// scans its tile in registers and publishes the tile's sum at once. It then adds up what earlier
// tiles have published, back to the nearest one that already knows its running total.
#include <limits.h>

#include "course.h"

constexpr int kBlock = 256;
constexpr int kQuads = 8;  // Groups of four elements that a thread holds.
constexpr int kWarps = kBlock / 32;
constexpr int kTile = kBlock * kQuads * 4;
constexpr int kBlocksPerSm = 4;

// A tile's report is a kind and a value in one word, so that they arrive together with no fence.
enum Kind : uint32_t { kNothingYet, kOwnSum, kRunningTotal };
using Report = unsigned long long;

// Static, because cudaMalloc and cudaFree would take longer than most scans. So one host thread may
// scan at a time.
struct Board {
  unsigned tilesTaken;
  Report reports[INT_MAX / kTile + 1];
};
__device__ Board board;

__device__ void publish(int tile, Kind kind, uint32_t value) {
  *static_cast<volatile Report*>(&board.reports[tile]) = Report{kind} << 32 | value;
}

// Returns the sum of all the tiles before `tile`. One whole warp calls it, and reads 32 at a time.
__device__ uint32_t lookBack(int tile, int lane) {
  uint32_t sum = 0;
  for (int other = tile - 1 - lane;; other -= 32) {
    Report report = Report{kRunningTotal} << 32;  // Before the first tile, the total is 0.
    do {
      if (other >= 0) report = *static_cast<volatile Report*>(&board.reports[other]);
    } while (__any_sync(~0u, report >> 32 == kNothingYet));

    const unsigned finished = __ballot_sync(~0u, report >> 32 == kRunningTotal);
    const bool needed = finished == 0 || lane < __ffs(finished);
    sum += __reduce_add_sync(~0u, needed ? uint32_t(report) : 0u);
    if (finished != 0) return sum;
  }
}

// Returns the sum of `value` over this lane and the lower ones.
__device__ uint32_t warpScan(uint32_t value, int lane) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const uint32_t lower = __shfl_up_sync(~0u, value, distance);
    if (lane >= distance) value += lower;
  }
  return value;
}

// Given each warp's sum, returns the sum of everything in the array before this warp's elements.
__device__ uint32_t sumBeforeWarp(uint32_t warpSum, int tile, int warp, int lane) {
  __shared__ uint32_t ofWarp[kWarps];
  if (lane == 0) ofWarp[warp] = warpSum;
  __syncthreads();  // The first warp reads all the sums.
  if (warp == 0) {
    const uint32_t own = lane < kWarps ? ofWarp[lane] : 0;
    const uint32_t running = warpScan(own, lane);
    if (lane == 31) publish(tile, kOwnSum, running);
    const uint32_t before = lookBack(tile, lane);
    if (lane == 31) publish(tile, kRunningTotal, before + running);
    if (lane < kWarps) ofWarp[lane] = before + running - own;
  }
  __syncthreads();  // It has replaced each with that warp's offset.
  return ofWarp[warp];
}

// kWhole promises a full tile at a multiple of 16 bytes. Otherwise only `size` elements exist.
// Sums are unsigned, so that partial ones may wrap.
template <bool kWhole>
__device__ void scanTile(const uint32_t* in, uint32_t* out, int size, int tile) {
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int first = (warp * kQuads * 32 + lane) * 4;  // A warp takes 128 elements at a time.

  uint4 quads[kQuads];
#pragma unroll
  for (int q = 0; q < kQuads; ++q) {
    const int i = first + q * 128;
    const auto element = [&](int j) { return i + j < size ? in[i + j] : 0; };
    quads[q] = kWhole ? __ldcs(reinterpret_cast<const uint4*>(in + i))
                      : uint4{element(0), element(1), element(2), element(3)};
  }
  uint32_t own = 0;
#pragma unroll
  for (uint4& quad : quads) {
    quad.y += quad.x;
    quad.z += quad.y;
    quad.w += quad.z;
    own += quad.w;
  }

  uint32_t carry = sumBeforeWarp(__reduce_add_sync(~0u, own), tile, warp, lane);
#pragma unroll
  for (int q = 0; q < kQuads; ++q) {
    const uint4 quad = quads[q];
    const uint32_t last = carry + warpScan(quad.w, lane);
    const uint32_t before = last - quad.w;
    const uint32_t totals[] = {before + quad.x, before + quad.y, before + quad.z, last};
    carry = __shfl_sync(~0u, last, 31);

    const int i = first + q * 128;
    if (kWhole) {
      __stcs(reinterpret_cast<uint4*>(out + i), uint4{totals[0], totals[1], totals[2], totals[3]});
    } else {
      for (int j = 0; j < 4; ++j) {
        if (i + j < size) out[i + j] = totals[j];
      }
    }
  }
}

// Asks the L2 cache for a later block's tile, so that memory stays busy while blocks wait.
__device__ void prefetchTile(const uint32_t* in, int n, int tile) {
  constexpr int kLine = 32;  // Elements.
  for (int i = threadIdx.x * kLine; i < kTile; i += kBlock * kLine) {
    const size_t at = size_t(tile) * kTile + i;
    if (at < n) asm volatile("prefetch.global.L2 [%0];" ::"l"(in + at));
  }
}

__global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    scanTiles(const uint32_t* in, uint32_t* out, int n, bool aligned, int lead) {
  // Tiles go to blocks in the order in which they start. So a block waits only for blocks that
  // are running, whichever order the GPU chooses.
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(&board.tilesTaken, 1);
  prefetchTile(in, n, blockIdx.x + lead);
  __syncthreads();  // Everyone reads the ticket.

  const int tile = ticket;
  const int start = tile * kTile;
  if (aligned && n - start >= kTile) {
    scanTile<true>(in + start, out + start, kTile, tile);
  } else {
    scanTile<false>(in + start, out + start, n - start, tile);
  }
}

void inclusiveScan(const int32_t* in, int32_t* out, int n) {
  const int tiles = (n - 1) / kTile + 1;
  void* address = nullptr;
  CUDA_CHECK(cudaGetSymbolAddress(&address, board));
  CUDA_CHECK(cudaMemsetAsync(address, 0, offsetof(Board, reports) + tiles * sizeof(Report)));

  // Prefetch far enough ahead to hide the waiting, but not so far that the cache drops it again.
  int device, cacheBytes;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&cacheBytes, cudaDevAttrL2CacheSize, device));
  const int lead = cacheBytes / 8 / (kTile * sizeof(int32_t));

  const bool aligned = (uintptr_t(in) | uintptr_t(out)) % sizeof(uint4) == 0;
  scanTiles<<<tiles, kBlock>>>(reinterpret_cast<const uint32_t*>(in),
                               reinterpret_cast<uint32_t*>(out), n, aligned, lead);
  CUDA_CHECK(cudaGetLastError());
}
