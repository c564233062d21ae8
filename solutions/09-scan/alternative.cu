// One launch, by decoupled look-back. A warp scans its tile with shuffles, publishes the total,
// and adds up the tiles behind it until it meets one that knows its whole prefix.
#include "course.h"

constexpr int kWarp = 32;
constexpr int kRows = 16;
constexpr int kTile = kWarp * kRows;
constexpr unsigned kAll = 0xffffffff;

// A flag above a sum, so that one atomic publishes both. Zero means that there is nothing yet.
using State = unsigned long long;
constexpr State kTotal = 1ull << 32;
constexpr State kPrefix = 2ull << 32;

__device__ uint32_t lookBack(State* states, int tile, uint32_t total) {
  atomicExch(&states[tile], kTotal | total);
  uint32_t before = 0;
  for (int other = tile - 1; other >= 0; --other) {
    State state = 0;
    while (state == 0) state = atomicAdd(&states[other], 0);
    before += static_cast<uint32_t>(state);
    if (state & kPrefix) break;
  }
  atomicExch(&states[tile], kPrefix | (before + total));
  return before;
}

__global__ void scanInOnePass(const int32_t* in, int32_t* out, State* ticket, State* states,
                              int n) {
  // Tiles are handed out in the order in which blocks start, so none waits for one that has not.
  const int lane = threadIdx.x;
  const int tile = __shfl_sync(kAll, lane == 0 ? atomicAdd(ticket, 1) : 0, 0);

  uint32_t scanned[kRows];
  uint32_t total = 0;
  for (int row = 0; row < kRows; ++row) {
    const int i = tile * kTile + row * kWarp + lane;
    uint32_t value = i < n ? in[i] : 0;
    for (int offset = 1; offset < kWarp; offset *= 2) {
      const uint32_t lower = __shfl_up_sync(kAll, value, offset);
      if (lane >= offset) value += lower;
    }
    scanned[row] = total + value;
    total += __shfl_sync(kAll, value, kWarp - 1);
  }

  const uint32_t before = __shfl_sync(kAll, lane == 0 ? lookBack(states, tile, total) : 0, 0);
  for (int row = 0; row < kRows; ++row) {
    const int i = tile * kTile + row * kWarp + lane;
    if (i < n) out[i] = before + scanned[row];
  }
}

void inclusiveScan(const int32_t* in, int32_t* out, int n) {
  const int tiles = (n + kTile - 1) / kTile;
  State* states = nullptr;
  CUDA_CHECK(cudaMalloc(&states, (tiles + 1) * sizeof(State)));
  CUDA_CHECK(cudaMemset(states, 0, (tiles + 1) * sizeof(State)));
  scanInOnePass<<<tiles, kWarp>>>(in, out, states + tiles, states, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFree(states));
}
