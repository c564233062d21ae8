// A row stays in the registers of the threads that share it, so the matrix is read once and written
// once, and each exponential is taken once. The longest row, 32,768, is 32 floats in each of 1,024
// threads.
#include <float.h>

#include "course.h"

constexpr int kMaxThreads = 1024;
constexpr int kMinThreads = 128;

// kWidth floats that move in one load or store.
template <int kWidth>
struct alignas(kWidth * sizeof(float)) Pack {
  float values[kWidth];
};

__device__ float warpMax(float value) {
  for (int step = 16; step > 0; step /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, step));
  return value;
}

__device__ float warpSum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

// Each warp has exponentials relative to its own `max`, which add up to `sum`. Returns the factor
// that turns them into the row's results.
__device__ float scaleFor(float max, float sum) {
  if (blockDim.x == 32) return 1.0f / sum;

  __shared__ float2 ofWarp[kMaxThreads / 32];
  const int lane = threadIdx.x % 32;
  const int warps = blockDim.x / 32;
  float2* ofRow = ofWarp + threadIdx.y * warps;
  if (lane == 0) ofRow[threadIdx.x / 32] = {max, sum};
  __syncthreads();  // Every warp reads the summaries of its whole row.
  const float2 other = lane < warps ? ofRow[lane] : float2{-FLT_MAX, 0.0f};
  const float rowMax = warpMax(other.x);
  return __expf(max - rowMax) / warpSum(other.y * __expf(other.x - rowMax));
}

// A row belongs to blockDim.x threads, whole warps, with kItems elements each.
template <int kItems, int kWidth>
__global__ void __launch_bounds__(kMaxThreads)
    softmaxRows(const float* __restrict__ in, float* __restrict__ out, int rows, int cols) {
  constexpr int kPacks = kItems / kWidth;
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  const int packs = row < rows ? cols / kWidth : 0;
  const auto* from = reinterpret_cast<const Pack<kWidth>*>(in + size_t(row) * cols);
  auto* to = reinterpret_cast<Pack<kWidth>*>(out + size_t(row) * cols);

  Pack<kWidth> held[kPacks];
#pragma unroll
  for (int i = 0; i < kPacks; ++i) {
    const int at = i * blockDim.x + threadIdx.x;
    for (float& value : held[i].values) value = -FLT_MAX;  // Padding, whose exponential is 0.
    if (at < packs) held[i] = from[at];
  }
  const auto forEach = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < kItems; ++i) visit(held[i / kWidth].values[i % kWidth]);
  };

  float max = -FLT_MAX;
  forEach([&](float value) { max = fmaxf(max, value); });
  max = warpMax(max);
  float sum = 0.0f;
  forEach([&](float& value) { sum += value = __expf(value - max); });
  const float scale = scaleFor(max, warpSum(sum));
  forEach([&](float& value) { value *= scale; });

#pragma unroll
  for (int i = 0; i < kPacks; ++i) {
    const int at = i * blockDim.x + threadIdx.x;
    if (at < packs) to[at] = held[i];
  }
}

template <int kItems>
void launch(const float* in, float* out, int rows, int cols) {
  const int threadsPerRow = ((cols - 1) / (32 * kItems) + 1) * 32;
  const dim3 block(threadsPerRow, max(kMinThreads / threadsPerRow, 1));
  const bool aligned = cols % 4 == 0 && (uintptr_t(in) | uintptr_t(out)) % sizeof(Pack<4>) == 0;
  const auto kernel = aligned ? softmaxRows<kItems, 4> : softmaxRows<kItems, 1>;
  kernel<<<(rows - 1) / block.y + 1, block>>>(in, out, rows, cols);
  CUDA_CHECK(cudaGetLastError());
}

void softmax(const float* in, float* out, int rows, int cols) {
  if (cols <= 128) {
    launch<4>(in, out, rows, cols);
  } else if (cols <= 16 * kMaxThreads) {
    launch<16>(in, out, rows, cols);
  } else {
    launch<32>(in, out, rows, cols);
  }
}
