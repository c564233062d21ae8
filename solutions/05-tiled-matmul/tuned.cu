// Tiling twice. A block keeps slices of a and b in shared memory, as in the lesson, and each thread
// keeps a patch of c in registers, so that a value read from shared memory feeds 8 or 16
// multiply-adds. The next slices arrive by cp.async while the present ones are multiplied.
#include <cuda_pipeline.h>

#include "course.h"

constexpr int kDepth = 8;   // Of a slice, along k. A deeper one makes the loop longer and slower.
constexpr int kStages = 4;  // Pairs of slices in shared memory.
constexpr int kLaneRows = 4;
constexpr int kLaneCols = 32 / kLaneRows;

// A block computes Rows x Cols of c, and a thread PatchRows x PatchCols of that. A patch is made of
// 4 x 4 squares, spread out so that a warp's 16-byte reads of a slice lie side by side.
template <int Rows, int Cols, int PatchRows, int PatchCols, int BlocksPerSm>
struct Tiling {
  static constexpr int kRows = Rows, kCols = Cols;
  static constexpr int kPatchRows = PatchRows, kPatchCols = PatchCols;
  static constexpr int kBlocksPerSm = BlocksPerSm;
  static constexpr int kThreads = Rows * Cols / (PatchRows * PatchCols);
  static constexpr int kWarpsAcross = Cols / (PatchCols * kLaneCols);
};
using Large = Tiling<128, 128, 16, 8, 2>;
using Small = Tiling<64, 64, 8, 8, 6>;

// a's slice is transposed, and padded against bank conflicts.
template <class T>
struct Stage {
  alignas(16) float a[kDepth][T::kRows + 4];
  alignas(16) float b[kDepth][T::kCols];
};

// Starts to copy one or four floats to shared memory. If `isPastEnd`, it stores zeros there.
template <int Floats>
__device__ void copyAsync(float* to, const float* from, bool isPastEnd) {
  const unsigned address = __cvta_generic_to_shared(to);
  if constexpr (Floats == 4) {
    asm volatile(
        "{ .reg .pred ignore; setp.ne.s32 ignore, %2, 0;"
        "  cp.async.cg.shared.global [%0], [%1], 16, ignore; }" ::"r"(address),
        "l"(from), "r"(int(isPastEnd))
        : "memory");
  } else {
    asm volatile(
        "{ .reg .pred ignore; setp.ne.s32 ignore, %2, 0;"
        "  cp.async.ca.shared.global [%0], [%1], 4, ignore; }" ::"r"(address),
        "l"(from), "r"(int(isPastEnd))
        : "memory");
  }
}

// A thread's share of the copying. Rows past the end of a, and columns past the end of b, repeat
// the last one, because their sums are never stored. So only the end of k needs a test in the loop.
template <class T, int Floats>
struct Copier {
  static constexpr int kRowStep = T::kThreads / kDepth;  // In a.
  static constexpr int kColStep = kRowStep * Floats;     // In b.
  const int aRow = threadIdx.x / kDepth, aCol = threadIdx.x % kDepth;
  const int bRow = threadIdx.x / kRowStep, bCol = threadIdx.x % kRowStep * Floats;
  unsigned aOffsets[T::kRows / kRowStep];
  unsigned bOffsets[T::kCols / kColStep];

  __device__ Copier(int top, int left, int m, int n, int k) {
#pragma unroll
    for (int i = 0; i < T::kRows / kRowStep; ++i) {
      aOffsets[i] = min(top + aRow + i * kRowStep, m - 1) * k + aCol;
    }
#pragma unroll
    for (int j = 0; j < T::kCols / kColStep; ++j) {
      bOffsets[j] = bRow * n + min(left + bCol + j * kColStep, n - Floats);
    }
  }

  // a and b point to the slices' first column and first row. `depth` of those exist.
  __device__ void start(Stage<T>& to, const float* a, const float* b, int depth) const {
#pragma unroll
    for (int i = 0; i < T::kRows / kRowStep; ++i) {
      copyAsync<1>(&to.a[aCol][aRow + i * kRowStep], a + aOffsets[i], aCol >= depth);
    }
#pragma unroll
    for (int j = 0; j < T::kCols / kColStep; ++j) {
      copyAsync<Floats>(&to.b[bRow][bCol + j * kColStep], b + bOffsets[j], bRow >= depth);
    }
    __pipeline_commit();
  }
};

// Reads a thread's factors from one line of a slice: four from every 4 * Lanes.
template <int Lanes, int Count>
__device__ void readFactors(const float* line, float (&factors)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; i += 4) {
    *reinterpret_cast<float4*>(&factors[i]) = *reinterpret_cast<const float4*>(line + i * Lanes);
  }
}

template <int Rows, int Cols>
__device__ void addOuterProduct(const float (&a)[Rows], const float (&b)[Cols],
                                float (&sums)[Rows][Cols]) {
#pragma unroll
  for (int i = 0; i < Rows; ++i) {
#pragma unroll
    for (int step = 0; step < Cols; ++step) {
      // To and fro, so that each multiply-add shares an operand with the one before.
      const int j = i % 2 == 0 ? step : Cols - 1 - step;
      sums[i][j] += a[i] * b[j];
    }
  }
}

// Calls store(element of c, its sum) for each element of the patch that c has.
template <int Rows, int Cols, class Store>
__device__ void storePatch(const float (&sums)[Rows][Cols], float* c, int m, int n, int top,
                           int left, Store store) {
#pragma unroll
  for (int i = 0; i < Rows; ++i) {
    const int row = top + i / 4 * 4 * kLaneRows + i % 4;
#pragma unroll
    for (int j = 0; j < Cols; ++j) {
      const int col = left + j / 4 * 4 * kLaneCols + j % 4;
      if (row < m && col < n) store(&c[row * n + col], sums[i][j]);
    }
  }
}

// How the tiles of c are dealt out. The last few would leave most of the GPU idle, so each of those
// is split: several blocks take a span of k each, and add their sums to c.
struct Deal {
  int tilesAcross;
  int wholeTiles;
  int splitTiles;
  int span;
  int blocks;
};

// kAligned promises that every row of b starts at a multiple of 16 bytes.
template <class T, bool kAligned>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksPerSm)
    multiplyTiles(const float* a, const float* b, float* __restrict__ c, int m, int n, int k,
                  Deal deal) {
  __shared__ Stage<T> stages[kStages];
  const int share = int(blockIdx.x) - deal.wholeTiles;
  const bool isSplit = share >= 0;
  const int tile = isSplit ? deal.wholeTiles + share % deal.splitTiles : blockIdx.x;
  const int begin = isSplit ? share / deal.splitTiles * deal.span : 0;
  const int end = isSplit ? min(begin + deal.span, k) : k;
  const int top = tile / deal.tilesAcross * T::kRows;
  const int left = tile % deal.tilesAcross * T::kCols;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int row = warp / T::kWarpsAcross * T::kPatchRows * kLaneRows + lane / kLaneCols * 4;
  const int col = warp % T::kWarpsAcross * T::kPatchCols * kLaneCols + lane % kLaneCols * 4;

  // Pointers that move on make shorter code than an index does.
  a += begin;
  b += begin * n;
  const Copier<T, kAligned ? 4 : 1> copier(top, left, m, n, k);
  const auto fetch = [&](Stage<T>& to, int start) {
    copier.start(to, a, b, end - start);
    a += kDepth;
    b += kDepth * n;
  };
  const auto awaitStage = [] {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();  // The next stage is whole, and everyone has finished reading this one.
  };

  // The factors are also read one step ahead of their use.
  __align__(16) float aFactors[2][T::kPatchRows];
  __align__(16) float bFactors[2][T::kPatchCols];
  const auto read = [&](const Stage<T>& from, int step) {
    readFactors<kLaneRows>(&from.a[step][row], aFactors[step % 2]);
    readFactors<kLaneCols>(&from.b[step][col], bFactors[step % 2]);
  };

  float sums[T::kPatchRows][T::kPatchCols] = {};
#pragma unroll
  for (int s = 0; s < kStages - 1; ++s) fetch(stages[s], begin + s * kDepth);
  int reading = 0, filling = kStages - 1;
  awaitStage();
  read(stages[reading], 0);
  for (int start = begin; start < end; start += kDepth) {
    fetch(stages[filling], start + (kStages - 1) * kDepth);
#pragma unroll
    for (int step = 0; step < kDepth; ++step) {
      if (step == kDepth - 1) {
        awaitStage();
        filling = reading;
        reading = reading == kStages - 1 ? 0 : reading + 1;
      }
      read(stages[reading], (step + 1) % kDepth);
      addOuterProduct(aFactors[step % 2], bFactors[step % 2], sums);
    }
  }
  __pipeline_wait_prior(0);
  if (isSplit) {
    storePatch(sums, c, m, n, top + row, left + col, [](float* to, float x) { atomicAdd(to, x); });
  } else {
    storePatch(sums, c, m, n, top + row, left + col, [](float* to, float x) { *to = x; });
  }
}

int piecesOf(int whole, int piece) { return (whole + piece - 1) / piece; }

template <class T>
Deal dealFor(int m, int n, int k, int multiprocessors) {
  constexpr int kShortestSpan = 64;
  const int round = 2 * multiprocessors;  // The blocks that it takes to keep the GPU busy.
  const int across = piecesOf(n, T::kCols);
  const int tiles = across * piecesOf(m, T::kRows);
  const int last = tiles % round;
  const int parts = last == 0 ? 1 : min(round / last, k / kShortestSpan);
  if (parts <= 1) return {across, tiles, 0, 0, tiles};
  const int span = piecesOf(k, parts * kDepth) * kDepth;
  return {across, tiles - last, last, span, tiles - last + last * piecesOf(k, span)};
}

// The multiply-adds that fall to the busiest multiprocessor.
template <class T>
float busiestShare(const Deal& deal, int k, int multiprocessors) {
  constexpr int kAtomicsCost = 64;  // In steps along k.
  const int steps =
      piecesOf(deal.wholeTiles, multiprocessors) * k +
      piecesOf(deal.blocks - deal.wholeTiles, multiprocessors) * (deal.span + kAtomicsCost);
  return float(steps) * T::kRows * T::kCols;
}

template <class T>
void launch(const float* a, const float* b, float* c, int m, int n, int k, const Deal& deal) {
  if (deal.splitTiles > 0) {
    const int top = deal.wholeTiles / deal.tilesAcross * T::kRows;
    CUDA_CHECK(cudaMemsetAsync(c + top * n, 0, sizeof(float) * (m - top) * n));
  }
  const bool aligned = n % 4 == 0 && uintptr_t(b) % 16 == 0;
  const auto kernel = aligned ? multiplyTiles<T, true> : multiplyTiles<T, false>;
  kernel<<<deal.blocks, T::kThreads>>>(a, b, c, m, n, k, deal);
  CUDA_CHECK(cudaGetLastError());
}

void tiledMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  int device, multiprocessors;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));

  // Small tiles cost more for each element, but share a small matrix out more evenly.
  constexpr float kSmallCost = 1.25f;
  const Deal small = dealFor<Small>(m, n, k, multiprocessors);
  const Deal large = dealFor<Large>(m, n, k, multiprocessors);
  if (kSmallCost * busiestShare<Small>(small, k, multiprocessors) <
      busiestShare<Large>(large, k, multiprocessors)) {
    launch<Small>(a, b, c, m, n, k, small);
  } else {
    launch<Large>(a, b, c, m, n, k, large);
  }
}
