// Four passes of eight bits, each of which reads and writes the pairs once. All four histograms are
// counted beforehand. In a pass, a block sorts its tile in shared memory, so that it writes runs
// instead of single pairs, and learns where they go by looking back at earlier tiles' counts.
#include "course.h"

constexpr int kBits = 8;
constexpr int kDigits = 1 << kBits;
constexpr int kPasses = 32 / kBits;
constexpr int kWindow = 4;  // Earlier tiles that a look-back reads at a time.
constexpr int kCountingBlock = 512;

// A report is a count below 2^30 and one of these flags, or 0 while there is nothing to report.
constexpr uint32_t kOwnCount = 1u << 30;      // Keys with the digit in this tile.
constexpr uint32_t kRunningTotal = 1u << 31;  // The place in the output after the last of them.
constexpr uint32_t kCountMask = kOwnCount - 1;

// An item has Words words, of which the first is its key. The lab sorts pairs, and ../extras times
// this on keys alone too.
template <int Words>
struct alignas(Words * sizeof(uint32_t)) Item {
  uint32_t words[Words];
};

// In global memory, each word of the items has an array of its own.
template <int Words>
struct Arrays {
  uint32_t* ofWord[Words];
};

template <int Words, int Block, int ThreadWords>
struct Tiling {
  static constexpr int kWords = Words;
  static constexpr int kBlock = Block, kWarps = Block / 32;
  static constexpr int kItems = ThreadWords / Words;  // Of one thread.
  static constexpr int kTile = Block * kItems;
  static_assert(Block >= kDigits, "a thread for each digit");
};
// A large tile has long runs of each digit, which memory writes faster.
template <int Words>
using Large = Tiling<Words, 1024, 40>;
template <int Words>
using Small = Tiling<Words, 512, 24>;

// What the blocks tell each other. It starts as zeros.
struct Board {
  uint32_t* tilesTaken;  // [kPasses]
  uint32_t* reports;     // [kPasses][rows][kDigits]. Row t + 1 is tile t's; row 0 seeds the rest.
  int rows;

  __device__ uint32_t* row(int pass, int index) const {
    return reports + (size_t(pass) * rows + index) * kDigits;
  }
};

template <class T>
struct TileMemory {
  Item<T::kWords> sorted[T::kTile];
  uint32_t nextSlot[T::kWarps][kDigits];  // First counts, then places in `sorted`.
  uint32_t slotToPlace[kDigits];  // What to add to a place in `sorted` for one in the output.
};

__device__ uint32_t digitOf(uint32_t key, int pass) {
  static_assert(kBits == 8, "a digit is a byte");
  return __byte_perm(key, 0, 0x4440 + pass);  // That byte of the key, under three zeros.
}

// Returns the sum of `count` over the lower threads. The whole block calls it, once.
__device__ uint32_t sumOfLower(uint32_t count) {
  __shared__ uint32_t ofWarp[32];
  uint32_t sum = count;
  for (int reach = 1; reach < 32; reach *= 2) {
    const uint32_t other = __shfl_up_sync(~0u, sum, reach);
    sum += threadIdx.x % 32 >= reach ? other : 0;
  }
  if (threadIdx.x % 32 == 31) ofWarp[threadIdx.x / 32] = sum;
  __syncthreads();  // Higher warps read this sum.
  const int lane = threadIdx.x % 32;
  return sum - count + __reduce_add_sync(~0u, lane < threadIdx.x / 32 ? ofWarp[lane] : 0);
}

// Adds the histogram of each pass's digits to row 0 of its reports.
__global__ void __launch_bounds__(kCountingBlock)
    countDigits(const uint32_t* keys, int n, Board board) {
  __shared__ uint32_t counts[kPasses * kDigits];
  for (int i = threadIdx.x; i < kPasses * kDigits; i += kCountingBlock) counts[i] = 0;
  __syncthreads();            // The counts are clear.
  constexpr int kLoads = 12;  // That a thread has in flight.
  for (int first = blockIdx.x * kCountingBlock * kLoads + threadIdx.x; first < n;
       first += gridDim.x * kCountingBlock * kLoads) {
    uint32_t loaded[kLoads];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) loaded[i] = keys[min(first + i * kCountingBlock, n - 1)];
#pragma unroll
    for (int i = 0; i < kLoads; ++i) {
      if (first + i * kCountingBlock >= n) break;
      for (int pass = 0; pass < kPasses; ++pass) {
        atomicAdd(&counts[pass * kDigits + digitOf(loaded[i], pass)], 1);
      }
    }
  }
  __syncthreads();  // Everyone has counted.
  for (int i = threadIdx.x; i < kPasses * kDigits; i += kCountingBlock) {
    if (counts[i] > 0) atomicAdd(&board.row(i / kDigits, 0)[i % kDigits], counts[i]);
  }
}

// Turns each histogram into the places where its digits start. One block of kDigits for each pass.
__global__ void seedReports(Board board) {
  uint32_t& report = board.row(blockIdx.x, 0)[threadIdx.x];
  report = kRunningTotal | sumOfLower(report);
}

// The place in the output of this tile's first key with `digit`. Row 0 always ends the search.
__device__ uint32_t lookBack(const Board& board, int pass, int tile, int digit) {
  const volatile uint32_t* column = board.row(pass, 0) + digit;
  uint32_t place = 0;
  for (int row = tile;; row -= kWindow) {
    uint32_t reports[kWindow];
#pragma unroll
    for (int i = 0; i < kWindow; ++i) reports[i] = column[max(row - i, 0) * kDigits];
#pragma unroll
    for (int i = 0; i < kWindow; ++i) {
      while (reports[i] == 0) reports[i] = column[(row - i) * kDigits];
      place += reports[i] & kCountMask;
      if (reports[i] & kRunningTotal) return place;
    }
  }
}

// The lanes that hold the same digit. A vote on each bit is quicker than __match_any_sync.
__device__ unsigned peersOf(uint32_t digit) {
  unsigned peers = ~0u;
#pragma unroll
  for (int bit = 0; bit < kBits; ++bit) {
    // A ballot, inverted in the lanes whose bit is 0. nvcc makes slower code of the C++.
    unsigned same;
    asm volatile(
        "{ .reg .pred set;"
        "  setp.ne.u32 set, %1, 0;"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff;"
        "  @!set not.b32 %0, %0; }"
        : "=r"(same)
        : "r"(digit & (1u << bit)));
    peers &= same;
  }
  return peers;
}

// Gives each lane the next slot for its digit, lower lanes first, which keeps the sort stable.
__device__ uint32_t takeSlot(uint32_t* nextSlot, uint32_t digit, int lane) {
  const unsigned peers = peersOf(digit);
  const int leader = 31 - __clz(peers);
  const int rank = __popc(peers & ((1u << lane) - 1));
  uint32_t first = 0;
  if (lane == leader) first = atomicAdd(&nextSlot[digit], rank + 1);
  return __shfl_sync(~0u, first, leader) + rank;
}

// Turns the warps' counts into their first slots. Thread d looks after digit d: it publishes the
// tile's count, and returns the digit's first slot and that count.
template <class T>
__device__ uint2 planSlots(uint32_t (*nextSlot)[kDigits], volatile uint32_t* ownReports) {
  const int digit = threadIdx.x;
  uint32_t count = 0;
  if (digit < kDigits) {
    for (int warp = 0; warp < T::kWarps; ++warp) count += nextSlot[warp][digit];
    ownReports[digit] = kOwnCount | count;
  }
  const uint32_t first = sumOfLower(count);
  if (digit < kDigits) {
    uint32_t slot = first;
    for (int warp = 0; warp < T::kWarps; ++warp) {
      const uint32_t ofWarp = nextSlot[warp][digit];
      nextSlot[warp][digit] = slot;
      slot += ofWarp;
    }
  }
  return {first, count};
}

// A thread's items of the tile that begins at `start`. Each warp takes a stretch of its own.
// The padding has the last digit and comes last, so it also sorts last.
template <class T>
__device__ void loadItems(Arrays<T::kWords> from, int start, int n, Item<T::kWords>* items) {
  const int first = start + threadIdx.x / 32 * 32 * T::kItems + threadIdx.x % 32;
#pragma unroll
  for (int word = 0; word < T::kWords; ++word) {
    const uint32_t* own = from.ofWord[word] + first;
#pragma unroll
    for (int i = 0; i < T::kItems; ++i) {
      items[i].words[word] = 32 * i < n - first ? own[32 * i] : ~0u;
    }
  }
}

template <class T>
__global__ void __launch_bounds__(T::kBlock, 1024 / T::kBlock)
    sortByDigit(Arrays<T::kWords> from, Arrays<T::kWords> to, int n, int pass, Board board) {
  extern __shared__ uint2 dynamicMemory[];
  auto& memory = *reinterpret_cast<TileMemory<T>*>(dynamicMemory);
  const int lane = threadIdx.x % 32;
  uint32_t* nextSlot = memory.nextSlot[threadIdx.x / 32];

  // Tiles are handed out as blocks start, so a block never waits for one that is not running.
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(&board.tilesTaken[pass], 1);
  for (int digit = lane; digit < kDigits; digit += 32) nextSlot[digit] = 0;
  __syncthreads();  // The ticket is there, and the counts are clear.
  const int tile = ticket;
  const int start = tile * T::kTile;

  Item<T::kWords> items[T::kItems];
  loadItems<T>(from, start, n, items);
#pragma unroll
  for (const Item<T::kWords>& item : items) {
    // Not digitOf: nvcc would then keep each address for later, and run out of registers.
    atomicAdd(&nextSlot[(item.words[0] >> kBits * pass) % kDigits], 1);
  }
  __syncthreads();  // Every warp has counted.

  volatile uint32_t* ownReports = board.row(pass, tile + 1);
  const auto [firstSlot, count] = planSlots<T>(memory.nextSlot, ownReports);
  __syncthreads();  // Every warp has its first slots.
#pragma unroll
  for (const Item<T::kWords>& item : items) {
    memory.sorted[takeSlot(nextSlot, digitOf(item.words[0], pass), lane)] = item;
  }

  // As late as possible, when the earlier tiles have most likely reported.
  if (threadIdx.x < kDigits) {
    const uint32_t place = lookBack(board, pass, tile, threadIdx.x);
    ownReports[threadIdx.x] = kRunningTotal | (place + count);
    memory.slotToPlace[threadIdx.x] = place - firstSlot;
  }
  __syncthreads();  // The tile is sorted, and each digit has its place.

#pragma unroll
  for (int i = 0; i < T::kItems; ++i) {
    const int slot = i * T::kBlock + threadIdx.x;
    const Item<T::kWords> item = memory.sorted[slot];
    const uint32_t place = slot + memory.slotToPlace[digitOf(item.words[0], pass)];
    if (slot < n - start) {
      for (int word = 0; word < T::kWords; ++word) to.ofWord[word][place] = item.words[word];
    }
  }
}

// A pool that keeps freed memory for the next call. cudaMalloc and cudaFree can outlast the sort.
cudaMemPool_t createPool() {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  CUDA_CHECK(cudaGetDevice(&properties.location.id));
  cudaMemPool_t pool;
  CUDA_CHECK(cudaMemPoolCreate(&pool, &properties));
  uint64_t keep = UINT64_MAX;
  CUDA_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  return pool;
}

template <class T>
void sortInTiles(Arrays<T::kWords> arrays, int n) {
  static_assert(kPasses % 2 == 0, "an even number of passes ends in the caller's arrays");
  static const cudaMemPool_t pool = createPool();
  const int tiles = (n - 1) / T::kTile + 1;
  const size_t spareWords = size_t(tiles) * T::kTile;
  const size_t reportWords = size_t{kPasses} * (tiles + 1) * kDigits;
  const size_t boardBytes = (reportWords + kPasses) * sizeof(uint32_t);

  uint32_t* scratch = nullptr;
  CUDA_CHECK(cudaMallocFromPoolAsync(
      &scratch, T::kWords * spareWords * sizeof(uint32_t) + boardBytes, pool, 0));
  Arrays<T::kWords> sides[2] = {arrays};
  for (int word = 0; word < T::kWords; ++word) sides[1].ofWord[word] = scratch + word * spareWords;
  uint32_t* reports = scratch + T::kWords * spareWords;
  const Board board = {reports + reportWords, reports, tiles + 1};
  CUDA_CHECK(cudaMemsetAsync(reports, 0, boardBytes));

  constexpr int kMaxCountingBlocks = 2048;
  countDigits<<<min(tiles, kMaxCountingBlocks), kCountingBlock>>>(arrays.ofWord[0], n, board);
  seedReports<<<kPasses, kDigits>>>(board);
  CUDA_CHECK(cudaFuncSetAttribute(sortByDigit<T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  sizeof(TileMemory<T>)));
  for (int pass = 0; pass < kPasses; ++pass) {
    sortByDigit<T><<<tiles, T::kBlock, sizeof(TileMemory<T>)>>>(
        sides[pass % 2], sides[1 - pass % 2], n, pass, board);
  }
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaFreeAsync(scratch, 0));
}

template <int Words>
void sortItems(Arrays<Words> arrays, int n) {
  int device, multiprocessors, sharedBytes;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  CUDA_CHECK(cudaDeviceGetAttribute(&sharedBytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));

  // Large tiles need room, and enough of them to share the work out evenly.
  constexpr int kFewestRounds = 4;
  const bool suitsLarge = sizeof(TileMemory<Large<Words>>) < sharedBytes &&
                          n / Large<Words>::kTile >= kFewestRounds * multiprocessors;
  (suitsLarge ? sortInTiles<Large<Words>> : sortInTiles<Small<Words>>)(arrays, n);
}

void sortPairs(uint32_t* keys, uint32_t* values, int n) { sortItems<2>({keys, values}, n); }
