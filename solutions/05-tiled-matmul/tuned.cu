// Tiling twice. A block keeps slices of a and b in shared memory, as in the lesson, and each thread
// keeps a patch of c in registers, so that a value read from shared memory feeds 8 or 16
// multiply-adds. The next slices travel from global memory while the present ones are multiplied.
#include "course.h"

constexpr int kLaneRows = 4;
constexpr int kLaneCols = 32 / kLaneRows;

// A block computes Rows x Cols of c, and a thread PatchRows x PatchCols of that. A patch is made of
// 4 x 4 squares, spread out so that a warp's 16-byte reads of a slice lie side by side.
template <int Rows, int Cols, int Depth, int PatchRows, int PatchCols, int BlocksPerSm>
struct Tiling {
  static constexpr int kRows = Rows, kCols = Cols;
  static constexpr int kDepth = Depth;  // Of a slice, along k.
  static constexpr int kPatchRows = PatchRows, kPatchCols = PatchCols;
  static constexpr int kBlocksPerSm = BlocksPerSm;
  static constexpr int kThreads = Rows * Cols / (PatchRows * PatchCols);
  static constexpr int kWarpsAcross = Cols / (PatchCols * kLaneCols);
};
using Large = Tiling<128, 128, 8, 16, 8, 2>;
using Small = Tiling<64, 64, 16, 8, 4, 4>;

// The Rows x Cols window of a matrix that a block fetches, four neighbouring floats at a time.
// kAligned promises that every row of the matrix starts at a multiple of 16 bytes.
template <int Rows, int Cols, int Threads, bool kAligned>
struct Window {
  static constexpr int kQuads = Rows * Cols / 4 / Threads;
  static constexpr int kRowStep = Threads / (Cols / 4);
  static_assert(kQuads * kRowStep == Rows, "the threads share the window evenly");
  float4 quads[kQuads];

  __device__ static int row(int quad) { return threadIdx.x / (Cols / 4) + quad * kRowStep; }
  __device__ static int col() { return threadIdx.x % (Cols / 4) * 4; }

  // Only the first `rows` x `cols` from `corner` exist. The rest counts as 0.
  __device__ void fetch(const float* corner, int pitch, int rows, int cols) {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      const float* at = corner + (row(i) * pitch + col());
      const int left = row(i) < rows ? cols - col() : 0;
      if (kAligned) {
        quads[i] = left > 0 ? *reinterpret_cast<const float4*>(at) : float4{};
      } else {
        quads[i] = {left > 0 ? at[0] : 0, left > 1 ? at[1] : 0, left > 2 ? at[2] : 0,
                    left > 3 ? at[3] : 0};
      }
    }
  }

  __device__ void store(float (*slice)[Cols]) const {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) *reinterpret_cast<float4*>(&slice[row(i)][col()]) = quads[i];
  }

  __device__ void storeTransposed(float (*slice)[Rows + 4]) const {
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      slice[col()][row(i)] = quads[i].x;
      slice[col() + 1][row(i)] = quads[i].y;
      slice[col() + 2][row(i)] = quads[i].z;
      slice[col() + 3][row(i)] = quads[i].w;
    }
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

template <class T, bool kAligned>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksPerSm)
    multiplyTiles(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                  int m, int n, int k, Deal deal) {
  constexpr int kDepth = T::kDepth;
  // Two of each: one being read, one being filled. a's is transposed, and padded against conflicts.
  __shared__ __align__(16) float aSlices[2][kDepth][T::kRows + 4];
  __shared__ __align__(16) float bSlices[2][kDepth][T::kCols];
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

  Window<T::kRows, kDepth, T::kThreads, kAligned> aWindow;
  Window<kDepth, T::kCols, T::kThreads, kAligned> bWindow;
  const auto fetch = [&](int start) {
    aWindow.fetch(a + top * k + start, k, m - top, end - start);
    bWindow.fetch(b + start * n + left, n, end - start, n - left);
  };
  const auto publish = [&](int side) {
    aWindow.storeTransposed(aSlices[side]);
    bWindow.store(bSlices[side]);
    __syncthreads();  // This side is whole, and everyone has finished reading the other.
  };

  // The factors are also read one step ahead of their use.
  __align__(16) float aFactors[2][T::kPatchRows];
  __align__(16) float bFactors[2][T::kPatchCols];
  const auto read = [&](int side, int step) {
    readFactors<kLaneRows>(&aSlices[side][step][row], aFactors[step % 2]);
    readFactors<kLaneCols>(&bSlices[side][step][col], bFactors[step % 2]);
  };

  float sums[T::kPatchRows][T::kPatchCols] = {};
  int side = 0;
  fetch(begin);
  publish(side);
  read(side, 0);
  for (int start = begin; start < end; start += kDepth) {
    fetch(start + kDepth);
#pragma unroll
    for (int step = 0; step < kDepth; ++step) {
      if (step == kDepth - 1) publish(side ^= 1);
      read(side, (step + 1) % kDepth);
      addOuterProduct(aFactors[step % 2], bFactors[step % 2], sums);
    }
  }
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
  const int span = piecesOf(k, parts * T::kDepth) * T::kDepth;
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
  const bool aligned = n % 4 == 0 && k % 4 == 0 && (uintptr_t(a) | uintptr_t(b)) % 16 == 0;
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
