// Part 2, as libraries did it before Hopper's own instructions. Slices of a and b arrive by
// cp.async, several ahead of their use. `ldmatrix` reads the fragments one step ahead, and each one
// feeds up to eight `mma` instructions. Part 1 is not tuned here: see the lab tiled-matmul.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#include "course.h"

constexpr int kDepth = 64;  // Of a slice, along k.
constexpr int kSteps = kDepth / 16;
constexpr int kStages = 3;  // Pairs of slices in shared memory.
constexpr int kChunk = 8;   // Halves in 16 bytes.

// A block computes Rows x Cols of c, and a warp WarpRows x WarpCols of that.
template <int Rows, int Cols, int WarpRows, int WarpCols, int BlocksPerSm>
struct Tiling {
  static constexpr int kRows = Rows, kCols = Cols, kWarpRows = WarpRows, kWarpCols = WarpCols;
  static constexpr int kBlocksPerSm = BlocksPerSm;
  static constexpr int kThreads = 32 * (Rows / WarpRows) * (Cols / WarpCols);
  static constexpr int kStageBytes = (Rows + Cols) * kDepth * sizeof(__half);
};
using Large = Tiling<128, 128, 64, 64, 2>;
using Small = Tiling<64, 64, 32, 32, 4>;

// Where a chunk lies in a slice with rows of Width halves, in bytes. Each row has its chunks in
// another order (a swizzle), so that a column of eight chunks covers all banks.
template <int Width>
__device__ unsigned offsetOf(unsigned row, unsigned chunk) {
  return (row * (Width / kChunk) + (chunk ^ row % 8)) * 16;
}

// Starts to copy a window of which only `rows` x `cols` exist. The rest becomes 0.
template <int Rows, int Cols, int Threads>
__device__ void copyWindow(unsigned slice, const __half* corner, int pitch, int rows, int cols) {
  constexpr int kRowStep = Threads / (Cols / kChunk);
  const int row = threadIdx.x / (Cols / kChunk);
  const int chunk = threadIdx.x % (Cols / kChunk);
  const __half* from = corner + (row * pitch + chunk * kChunk);
  const int rowsLeft = chunk * kChunk < cols ? rows - row : 0;
#pragma unroll
  for (int i = 0; i < Rows; i += kRowStep) {
    asm volatile(
        "{ .reg .pred outside;"
        "  setp.le.s32 outside, %2, %3;"
        "  cp.async.cg.shared.global [%0], [%1], 16, outside; }" ::"r"(
            slice + offsetOf<Cols>(row + i, chunk)),
        "l"(from + i * pitch), "r"(rowsLeft), "r"(i)
        : "memory");
  }
}

// A 16 x 16 part of a or b, as four 8 x 8 matrices.
struct Fragment {
  unsigned words[4];

  // Lane l gives the address of row l % 16, in the left half if l < 16.
  __device__ void load(unsigned address) {
    asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
  }
  __device__ void loadTransposed(unsigned address) {
    asm volatile("ldmatrix.sync.aligned.x4.trans.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
  }
};

// Adds a times the left or right half of b to 16 x 8 sums.
__device__ void multiplyAdd(float4& sums, const Fragment& a, const Fragment& b, int half) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[2 * half]),
        "r"(b.words[2 * half + 1]));
}

// Blocks that run together take a compact patch of tiles, so that they share their slices in L2.
__device__ int2 tileOfBlock() {
  constexpr int kBand = 8;
  const int index = blockIdx.y * gridDim.x + blockIdx.x;
  const int top = blockIdx.y / kBand * kBand;
  const int height = min(kBand, int(gridDim.y) - top);
  const int inBand = index - top * gridDim.x;
  return {inBand / height, top + inBand % height};
}

template <class T>
__global__ void __launch_bounds__(T::kThreads, T::kBlocksPerSm)
    multiplyTiles(const __half* a, const __half* b, float* c, int m, int n, int k) {
  constexpr int kDown = T::kWarpRows / 16, kAcross = T::kWarpCols / 16;
  constexpr int kStartOfB = T::kRows * kDepth * sizeof(__half);
  extern __shared__ __align__(128) char stages[];
  const unsigned firstStage = __cvta_generic_to_shared(stages);
  const int2 tile = tileOfBlock();
  const int top = tile.y * T::kRows;
  const int left = tile.x * T::kCols;
  const int lane = threadIdx.x % 32;
  const int warpRow = threadIdx.x / 32 / (T::kCols / T::kWarpCols) * T::kWarpRows;
  const int warpCol = threadIdx.x / 32 % (T::kCols / T::kWarpCols) * T::kWarpCols;

  const auto fetchA = [&](unsigned stage, int start) {
    copyWindow<T::kRows, kDepth, T::kThreads>(stage, a + top * k + start, k, m - top, k - start);
  };
  const auto fetchB = [&](unsigned stage, int start) {
    copyWindow<kDepth, T::kCols, T::kThreads>(stage + kStartOfB, b + start * n + left, n, k - start,
                                              n - left);
    __pipeline_commit();
  };
  const auto awaitSlices = [] {
    __pipeline_wait_prior(kStages - 2);
    __syncthreads();  // The next stage is whole, and everyone has finished reading this one.
  };
  Fragment ofA[2][kDown], ofB[2][kAcross];
  const auto read = [&](unsigned stage, int step) {
#pragma unroll
    for (int i = 0; i < kDown; ++i) {
      const unsigned offset = offsetOf<kDepth>(warpRow + lane % 16, 2 * step + lane / 16);
      ofA[step % 2][i].load(stage + offset + offsetOf<kDepth>(16 * i, 0));
    }
#pragma unroll
    for (int j = 0; j < kAcross; ++j) {
      const unsigned offset = offsetOf<T::kCols>(lane % 16, warpCol / kChunk + 2 * j + lane / 16);
      ofB[step % 2][j].loadTransposed(stage + kStartOfB + offset +
                                      offsetOf<T::kCols>(16 * step, 0));
    }
  };

#pragma unroll
  for (int s = 0; s < kStages - 1; ++s) {
    fetchA(firstStage + s * T::kStageBytes, s * kDepth);
    fetchB(firstStage + s * T::kStageBytes, s * kDepth);
  }
  const unsigned lastStage = firstStage + (kStages - 1) * T::kStageBytes;
  unsigned reading = firstStage, filling = lastStage;
  float4 sums[kDown][2 * kAcross] = {};
  awaitSlices();
  read(reading, 0);
  for (int start = 0; start < k; start += kDepth) {
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      if (step == kSteps - 1) {
        awaitSlices();
        filling = reading;
        reading = reading == lastStage ? firstStage : reading + T::kStageBytes;
      }
      read(reading, (step + 1) % kSteps);
      if (step == 0) fetchA(filling, start + (kStages - 1) * kDepth);
      if (step == 1) fetchB(filling, start + (kStages - 1) * kDepth);
#pragma unroll
      for (int i = 0; i < kDown; ++i) {
#pragma unroll
        for (int turn = 0; turn < 2 * kAcross; ++turn) {
          const int j = i % 2 == 0 ? turn : 2 * kAcross - 1 - turn;
          multiplyAdd(sums[i][j], ofA[step % 2][i], ofB[step % 2][j / 2], j % 2);
        }
      }
    }
  }
  __pipeline_wait_prior(0);

  // A lane has two neighbouring sums in each of two rows that are 8 apart.
#pragma unroll
  for (int i = 0; i < kDown; ++i) {
#pragma unroll
    for (int j = 0; j < 2 * kAcross; ++j) {
      const int row = top + warpRow + 16 * i + lane / 4;
      const int col = left + warpCol + 8 * j + lane % 4 * 2;
      if (row >= m || col >= n) continue;
      *reinterpret_cast<float2*>(&c[row * n + col]) = {sums[i][j].x, sums[i][j].y};
      *reinterpret_cast<float2*>(&c[(row + 8) * n + col]) = {sums[i][j].z, sums[i][j].w};
    }
  }
}

template <class T>
dim3 gridFor(int m, int n) {
  return dim3((n - 1) / T::kCols + 1, (m - 1) / T::kRows + 1);
}

template <class T>
void launch(const __half* a, const __half* b, float* c, int m, int n, int k) {
  constexpr int kBytes = kStages * T::kStageBytes;
  CUDA_CHECK(
      cudaFuncSetAttribute(multiplyTiles<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes));
  multiplyTiles<T><<<gridFor<T>(m, n), T::kThreads, kBytes>>>(a, b, c, m, n, k);
  CUDA_CHECK(cudaGetLastError());
}

void tensorMatmul(const __half* a, const __half* b, float* c, int m, int n, int k) {
  int device, multiprocessors;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  const dim3 large = gridFor<Large>(m, n);
  const bool fillsGpu = 3 * large.x * large.y >= 2 * multiprocessors;
  (fillsGpu ? launch<Large> : launch<Small>)(a, b, c, m, n, k);
}

__global__ void multiplyElements(const float* a, const float* b, float* c, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

void registerMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  multiplyElements<<<dim3(n / 16, m / 16), dim3(16, 16)>>>(a, b, c, n, k);
  CUDA_CHECK(cudaGetLastError());
}
