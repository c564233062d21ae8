#include "course.h"

constexpr int kBits = 4;  // Of the key, in one pass.
constexpr int kDigits = 1 << kBits;
constexpr int kWarp = 32;
constexpr int kTile = 256;  // A block has one thread for each pair of its tile.

struct Pairs {
  uint32_t* keys;
  uint32_t* values;
};

__device__ int digitOf(uint32_t key, int shift) { return (key >> shift) % kDigits; }

// BEGIN SOLUTION: Bring a scan. This lab needs the exclusive kind, in which an element's result
// leaves out the element itself.

// Scans each tile of `data` by itself, and stores the sum of tile b in totals[b].
__global__ void scanWithinTiles(int* data, int* totals, int n) {
  __shared__ int partial[kTile];
  const int i = blockIdx.x * kTile + threadIdx.x;
  const int own = i < n ? data[i] : 0;
  int sum = own;
  for (int distance = 1; distance < kTile; distance *= 2) {
    partial[threadIdx.x] = sum;
    __syncthreads();  // Every sum of this step is written.
    if (threadIdx.x >= distance) sum += partial[threadIdx.x - distance];
    __syncthreads();  // It is read before the next step overwrites it.
  }
  if (i < n) data[i] = sum - own;
  if (threadIdx.x == kTile - 1) totals[blockIdx.x] = sum;
}

// totals[b] is by now the sum of all the tiles before tile b.
__global__ void addEarlierTiles(int* data, const int* totals, int n) {
  const int i = blockIdx.x * kTile + threadIdx.x;
  if (i < n) data[i] += totals[blockIdx.x];
}

// In place. `data` has room for 2 * n, because each level's totals go behind that level.
void exclusiveScan(int* data, int n) {
  const int blocks = (n + kTile - 1) / kTile;
  scanWithinTiles<<<blocks, kTile>>>(data, data + n, n);
  if (blocks == 1) return;
  exclusiveScan(data + n, blocks);
  addEarlierTiles<<<blocks, kTile>>>(data, data + n, n);
}
// END SOLUTION

// counts[d * tiles + t] = how many keys of tile t have digit d. Launch one block a tile.
__global__ void countDigits(const uint32_t* keys, int* counts, int n, int shift) {
  // BEGIN SOLUTION: Make this tile's histogram, and store it.
  __shared__ int inTile[kDigits];
  const int i = blockIdx.x * kTile + threadIdx.x;
  if (threadIdx.x < kDigits) inTile[threadIdx.x] = 0;
  __syncthreads();  // The bins are clear.
  if (i < n) atomicAdd(&inTile[digitOf(keys[i], shift)], 1);
  __syncthreads();  // Everyone has counted.
  if (threadIdx.x < kDigits) counts[threadIdx.x * gridDim.x + blockIdx.x] = inTile[threadIdx.x];
  // END SOLUTION
}

// How many lower threads of the block hold the same digit. All kTile threads must call it.
__device__ int rankInTile(int digit) {
  // BEGIN SOLUTION: Count the equal digits in the lower lanes, and then in the lower warps.
  __shared__ int inWarp[kTile / kWarp][kDigits];
  const int lane = threadIdx.x % kWarp;
  const int warp = threadIdx.x / kWarp;
  if (lane < kDigits) inWarp[warp][lane] = 0;
  __syncwarp();  // The warp's row is clear before other lanes fill it in.

  const unsigned peers = __match_any_sync(0xffffffff, digit);
  int rank = __popc(peers & ((1u << lane) - 1));
  if (rank == 0) inWarp[warp][digit] = __popc(peers);
  __syncthreads();  // Higher warps read this row.

  for (int lower = 0; lower < warp; ++lower) rank += inWarp[lower][digit];
  return rank;
  // SKELETON: return 0;
  // END SOLUTION
}

// Moves each pair to its place in the order of this pass's digit. `starts` is the scanned counts.
__global__ void scatter(Pairs from, Pairs to, const int* starts, int n, int shift) {
  // BEGIN SOLUTION: Find the pair's place from `starts` and its rank, and move it there.
  const int i = blockIdx.x * kTile + threadIdx.x;

  // Threads past the end are the highest of their block, so they change nobody's rank.
  const uint32_t key = i < n ? from.keys[i] : 0;
  const int digit = digitOf(key, shift);
  const int place = starts[digit * gridDim.x + blockIdx.x] + rankInTile(digit);
  if (i < n) {
    to.keys[place] = key;
    to.values[place] = from.values[i];
  }
  // END SOLUTION
}

// Sorts keys[0..n) into rising order, in place, and moves each value with its key. Pairs with equal
// keys keep their order.
// Both are device pointers. n is any length from 1 to 2^22. Keys use all 32 bits.
void sortPairs(uint32_t* keys, uint32_t* values, int n) {
  // BEGIN SOLUTION: For each digit from the lowest, count, scan and scatter into a second pair of
  // arrays. See that the result ends in the caller's, and free what you allocate.
  static_assert(32 % (2 * kBits) == 0, "an even number of passes ends in the caller's arrays");
  const int tiles = (n + kTile - 1) / kTile;
  Pairs spare = {};
  int* counts = nullptr;
  CUDA_CHECK(cudaMalloc(&spare.keys, n * sizeof(uint32_t)));
  CUDA_CHECK(cudaMalloc(&spare.values, n * sizeof(uint32_t)));
  CUDA_CHECK(cudaMalloc(&counts, 2 * kDigits * tiles * sizeof(int)));

  const Pairs buffers[2] = {{keys, values}, spare};
  for (int pass = 0; pass < 32 / kBits; ++pass) {
    const Pairs from = buffers[pass % 2];
    const Pairs to = buffers[1 - pass % 2];
    const int shift = pass * kBits;
    countDigits<<<tiles, kTile>>>(from.keys, counts, n, shift);
    exclusiveScan(counts, kDigits * tiles);
    scatter<<<tiles, kTile>>>(from, to, counts, n, shift);
    CUDA_CHECK(cudaGetLastError());
  }

  CUDA_CHECK(cudaFree(counts));
  CUDA_CHECK(cudaFree(spare.values));
  CUDA_CHECK(cudaFree(spare.keys));
  // END SOLUTION
}
