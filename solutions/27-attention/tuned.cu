// FlashAttention, with both products on tensor cores. Those multiply bfloat16, so each float is cut
// into three pieces of 8 bits, and the six largest products of pieces are added. That keeps the
// range and the precision of a float. The scores of one product are already in the registers where
// the next one needs them. ../extras times this on bfloat16 inputs too, which have one piece.
#include <cuda_bf16.h>
#include <math.h>

#include <type_traits>

#include "course.h"

constexpr int kDim = 32;
constexpr int kBlock = 128;
constexpr int kStrips = 2;  // Of 16 queries, that a warp takes.
constexpr int kQueries = kBlock / 32 * 16 * kStrips;
constexpr float kScale = 0.25503486f;  // log2(e) / sqrt(kDim), for powers of two.

template <class T>
constexpr int kPieces = sizeof(T) == sizeof(float) ? 3 : 1;
template <class T>
constexpr int kKeys = kPieces<T> == 1 ? 64 : 32;  // Per tile: as many as the registers hold.
template <class T>
constexpr int kBlocksPerSm = kPieces<T> == 1 ? 3 : 2;

// A 16 x 16 matrix, as four 8 x 8 matrices of each piece.
template <class T>
struct Fragment {
  unsigned words[kPieces<T>][4];

  // Cuts two neighbouring numbers into pieces.
  __device__ void set(int word, float2 pair) {
#pragma unroll
    for (auto& piece : words) {
      asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(piece[word]) : "f"(pair.y), "f"(pair.x));
      pair.x -= __uint_as_float(piece[word] << 16);
      pair.y -= __uint_as_float(piece[word] & 0xffff0000);
    }
  }
  __device__ void set(int word, __nv_bfloat162 pair) {
    words[0][word] = reinterpret_cast<unsigned&>(pair);
  }
};

template <class T>
using Pair = std::conditional_t<sizeof(T) == sizeof(float), float2, __nv_bfloat162>;

// Eight neighbouring numbers of a row.
template <class T>
struct alignas(16) Chunk {
  Pair<T> pairs[4];
};

// The keys or the values in shared memory. The chunks of a row are swizzled against bank conflicts.
template <class T>
struct Tile {
  uint4 chunks[kPieces<T>][kKeys<T>][kDim / 8];

  __device__ uint4& at(int piece, unsigned row, unsigned chunk) {
    return chunks[piece][row][chunk ^ row / 2 % 4];
  }

  __device__ void store(unsigned index, const Chunk<T>& chunk) {
    Fragment<T> cut;
#pragma unroll
    for (int i = 0; i < 4; ++i) cut.set(i, chunk.pairs[i]);
#pragma unroll
    for (int piece = 0; piece < kPieces<T>; ++piece) {
      const unsigned* words = cut.words[piece];
      at(piece, index / 4, index % 4) = {words[0], words[1], words[2], words[3]};
    }
  }

  // Each eight lanes give the rows of one 8 x 8 matrix.
  template <bool kTransposed>
  __device__ Fragment<T> load(unsigned row, unsigned chunk) {
    Fragment<T> fragment;
#pragma unroll
    for (int piece = 0; piece < kPieces<T>; ++piece) {
      unsigned* words = fragment.words[piece];
      const unsigned address = __cvta_generic_to_shared(&at(piece, row, chunk));
      if (kTransposed) {
        asm volatile("ldmatrix.sync.aligned.x4.trans.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address));
      } else {
        asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address));
      }
    }
    return fragment;
  }
};

// 16 x 8 sums. A lane has two neighbours in row lane / 4, and two in the row 8 below it.
struct Sums {
  float2 rows[2];
};

// Adds a times b to two neighbouring Sums, the smallest products first.
template <class T>
__device__ void multiplyAdd(Sums* sums, const Fragment<T>& a, const Fragment<T>& b) {
#pragma unroll
  for (int rank = kPieces<T> - 1; rank >= 0; --rank) {
#pragma unroll
    for (int i = 0; i < 2 * (rank + 1); ++i) {
      float2* to = sums[i % 2].rows;
      const unsigned* ofA = a.words[i / 2];
      const unsigned* ofB = b.words[rank - i / 2] + i % 2 * 2;
      asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
          " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(to[0].x), "+f"(to[0].y), "+f"(to[1].x), "+f"(to[1].y)
          : "r"(ofA[0]), "r"(ofA[1]), "r"(ofA[2]), "r"(ofA[3]), "r"(ofB[0]), "r"(ofB[1]));
    }
  }
}

// The same. Tensor cores round toward zero, which would bias a long sum, so this one adds to `sums`
// in ordinary arithmetic. With one piece, that error is too small to matter.
template <class T>
__device__ void accumulate(Sums* sums, const Fragment<T>& a, const Fragment<T>& b) {
  if constexpr (kPieces<T> == 1) return multiplyAdd(sums, a, b);
  Sums product[2] = {};
  multiplyAdd(product, a, b);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    sums[i / 2].rows[i % 2].x += product[i / 2].rows[i % 2].x;
    sums[i / 2].rows[i % 2].y += product[i / 2].rows[i % 2].y;
  }
}

__device__ float powerOfTwo(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

// What a warp knows of 16 queries. Four neighbouring lanes share each of them.
template <class T>
struct Strip {
  Fragment<T> queries[kDim / 16];
  Sums scores[kKeys<T> / 8];
  Sums weighted[kDim / 8] = {};
  float largest[2] = {-INFINITY, -INFINITY};  // Times kScale.
  float weights[2] = {};                      // This lane's part of their sum.

  // A row past the end repeats the last one.
  __device__ void loadQueries(const T* q, int top, int m, int lane) {
#pragma unroll
    for (int i = 0; i < kDim / 4; ++i) {
      const T* row = q + min(top + lane / 4 + i % 2 * 8, m - 1) * kDim;
      queries[i / 4].set(i % 4, reinterpret_cast<const Pair<T>*>(row)[i / 2 * 4 + lane % 4]);
    }
  }

  __device__ void dropKeysFrom(int end, int lane) {
#pragma unroll
    for (int i = 0; i < kKeys<T> / 4; ++i) {
      const int key = i / 2 * 8 + lane % 4 * 2;
      if (key >= end) scores[i / 2].rows[i % 2].x = -INFINITY;
      if (key + 1 >= end) scores[i / 2].rows[i % 2].y = -INFINITY;
    }
  }

  // One step of the online softmax, which turns the scores into weights.
  __device__ void weigh() {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float top = -INFINITY;
#pragma unroll
      for (const Sums& each : scores) top = fmaxf(top, fmaxf(each.rows[r].x, each.rows[r].y));
      top = fmaxf(top, __shfl_xor_sync(~0u, top, 1));
      top = fmaxf(top, __shfl_xor_sync(~0u, top, 2));
      const float raised = fmaxf(largest[r], top * kScale);
      const float shrink = powerOfTwo(largest[r] - raised);
      largest[r] = raised;
      weights[r] *= shrink;
#pragma unroll
      for (Sums& each : weighted) each.rows[r] = {each.rows[r].x * shrink, each.rows[r].y * shrink};
#pragma unroll
      for (Sums& each : scores) {
        float2& pair = each.rows[r];
        pair = {powerOfTwo(pair.x * kScale - raised), powerOfTwo(pair.y * kScale - raised)};
        weights[r] += pair.x + pair.y;
      }
    }
  }

  __device__ Fragment<T> weightsFrom(int key) const {
    Fragment<T> fragment;
#pragma unroll
    for (int i = 0; i < 4; ++i) fragment.set(i, scores[key / 8 + i / 2].rows[i % 2]);
    return fragment;
  }

  __device__ void store(T* out, int top, int m, int lane) const {
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      float total = weights[r] + __shfl_xor_sync(~0u, weights[r], 1);
      total += __shfl_xor_sync(~0u, total, 2);
      const float share = 1 / total;
      const int row = top + lane / 4 + 8 * r;
#pragma unroll
      for (int i = 0; i < kDim / 8; ++i) {
        const float2 pair = weighted[i].rows[r];
        Pair<T>* to = reinterpret_cast<Pair<T>*>(out + row * kDim) + 4 * i + lane % 4;
        if (row < m) *to = {T(pair.x * share), T(pair.y * share)};
      }
    }
  }
};

// Applies the first `count` keys of a tile to a warp's queries.
template <class T>
__device__ void attendTile(Strip<T> (&strips)[kStrips], Tile<T>& keys, Tile<T>& values, int count,
                           unsigned lane) {
#pragma unroll
  for (int key = 0; key < kKeys<T>; key += 16) {
#pragma unroll
    for (Strip<T>& strip : strips) strip.scores[key / 8] = strip.scores[key / 8 + 1] = {};
#pragma unroll
    for (int d = 0; d < kDim / 16; ++d) {
      const auto part =
          keys.template load<false>(key + lane / 16 * 8 + lane % 8, 2 * d + lane / 8 % 2);
#pragma unroll
      for (Strip<T>& strip : strips) multiplyAdd(&strip.scores[key / 8], strip.queries[d], part);
    }
  }
#pragma unroll
  for (Strip<T>& strip : strips) {
    if (count < kKeys<T>) strip.dropKeysFrom(count, lane);
    strip.weigh();
  }
#pragma unroll
  for (int key = 0; key < kKeys<T>; key += 16) {
#pragma unroll
    for (int d = 0; d < kDim / 16; ++d) {
      const auto part = values.template load<true>(key + lane % 16, 2 * d + lane / 16);
#pragma unroll
      for (Strip<T>& strip : strips)
        accumulate(&strip.weighted[2 * d], strip.weightsFrom(key), part);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(kBlock, kBlocksPerSm<T>)
    attendHeads(const T* q, const T* k, const T* v, T* out, int m, int n) {
  constexpr int kChunks = kKeys<T> * kDim / 8 / kBlock;  // Of a tile, that one thread carries.
  __shared__ Tile<T> keys[2], values[2];                 // They take turns, which saves a barrier.
  const size_t head = blockIdx.y;
  const int lane = threadIdx.x % 32;
  const int top = blockIdx.x * kQueries + threadIdx.x / 32 * 16 * kStrips;

  Chunk<T> nextKeys[kChunks], nextValues[kChunks];
  const auto fetch = [&](int start) {
#pragma unroll
    for (int i = 0; i < kChunks; ++i) {
      const int chunk = min(start * 4 + i * kBlock + int(threadIdx.x), n * 4 - 1);
      nextKeys[i] = reinterpret_cast<const Chunk<T>*>(k + head * n * kDim)[chunk];
      nextValues[i] = reinterpret_cast<const Chunk<T>*>(v + head * n * kDim)[chunk];
    }
  };
  Strip<T> strips[kStrips];
  int side = 0;
  const auto advance = [&](int start, int count) {
#pragma unroll
    for (int i = 0; i < kChunks; ++i) {
      keys[side].store(i * kBlock + threadIdx.x, nextKeys[i]);
      values[side].store(i * kBlock + threadIdx.x, nextValues[i]);
    }
    __syncthreads();  // These tiles are whole, and everyone has finished reading the others.
    fetch(start + kKeys<T>);
    attendTile(strips, keys[side], values[side], count, lane);
    side ^= 1;
  };

  fetch(0);
#pragma unroll
  for (int s = 0; s < kStrips; ++s) {
    strips[s].loadQueries(q + head * m * kDim, top + 16 * s, m, lane);
  }
  int start = 0;
  for (; start + kKeys<T> <= n; start += kKeys<T>) advance(start, kKeys<T>);
  if (start < n) advance(start, n - start);
#pragma unroll
  for (int s = 0; s < kStrips; ++s) strips[s].store(out + head * m * kDim, top + 16 * s, m, lane);
}

template <class T>
void attend(const T* q, const T* k, const T* v, T* out, int heads, int m, int n) {
  attendHeads<<<dim3((m - 1) / kQueries + 1, heads), kBlock>>>(q, k, v, out, m, n);
  CUDA_CHECK(cudaGetLastError());
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int m,
               int n) {
  attend(q, k, v, out, heads, m, n);
}
