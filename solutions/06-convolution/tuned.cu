// Each thread computes a patch of outputs in registers, so an input that it loads serves up to
// 4 * (2 * radius + 1) of them. Neighbouring patches overlap, and the L1 cache serves the overlap:
// there is no shared memory and no barrier. The radius is a template argument, so the loops unroll
// and each weight is a constant operand.
#include <string.h>

#include "course.h"

constexpr int kPatchRows = 8;  // A patch is four pixels wide.
constexpr int kBlockX = 32;
constexpr int kBlockY = 4;

// Kernel parameters live in constant memory, so passing the filter by value saves a copy.
template <int kRadius>
struct Filter {
  float weights[2 * kRadius + 1][2 * kRadius + 1];
};

// Pixels x - 4 to x + 7 of row y, with 0 outside the image. The compiler drops the unused loads.
// kAligned promises that every row starts at a multiple of 16 bytes.
template <bool kAligned>
__device__ void loadPixels(const float* in, int width, int height, int x, int y,
                           float (&pixels)[12]) {
#pragma unroll
  for (int i = 0; i < 12; i += kAligned ? 4 : 1) {
    const int col = x - 4 + i;
    const bool inside = y >= 0 && y < height && col >= 0 && col < width;
    const float* at = in + (y * width + col);
    if (kAligned) {
      *reinterpret_cast<float4*>(&pixels[i]) =
          inside ? *reinterpret_cast<const float4*>(at) : float4{};
    } else {
      pixels[i] = inside ? *at : 0.0f;
    }
  }
}

// Stores as many of the four sums as there is `room` for.
template <bool kAligned>
__device__ void storePixels(const float (&sums)[4], float* at, int room) {
  if (kAligned) {
    *reinterpret_cast<float4*>(at) = {sums[0], sums[1], sums[2], sums[3]};
  } else {
    for (int i = 0; i < 4; ++i) {
      if (i < room) at[i] = sums[i];
    }
  }
}

template <int kRadius, bool kAligned>
__global__ void __launch_bounds__(kBlockX* kBlockY)
    convolvePatches(const float* __restrict__ in, float* __restrict__ out, Filter<kRadius> filter,
                    int width, int height) {
  const int x = (blockIdx.x * kBlockX + threadIdx.x) * 4;
  const int top = (blockIdx.y * kBlockY + threadIdx.y) * kPatchRows;
  if (x >= width || top >= height) return;

  float sums[kPatchRows][4] = {};
#pragma unroll
  for (int inRow = 0; inRow < kPatchRows + 2 * kRadius; ++inRow) {
    __align__(16) float pixels[12];
    loadPixels<kAligned>(in, width, height, x, top + inRow - kRadius, pixels);

    // Row i of the filter carries this input row to output row inRow - i.
#pragma unroll
    for (int i = 0; i <= 2 * kRadius; ++i) {
      if (inRow - i < 0 || inRow - i >= kPatchRows) continue;
#pragma unroll
      for (int j = 0; j <= 2 * kRadius; ++j) {
#pragma unroll
        for (int col = 0; col < 4; ++col) {
          sums[inRow - i][col] += filter.weights[i][j] * pixels[4 + col + j - kRadius];
        }
      }
    }
  }
#pragma unroll
  for (int row = 0; row < kPatchRows; ++row) {
    const int y = top + row;
    if (y < height) storePixels<kAligned>(sums[row], out + y * width + x, width - x);
  }
}

template <int kRadius>
void launch(const float* in, float* out, const float* weights, int width, int height) {
  Filter<kRadius> filter;
  memcpy(filter.weights, weights, sizeof filter.weights);

  constexpr int kTileX = 4 * kBlockX;
  constexpr int kTileY = kPatchRows * kBlockY;
  const dim3 grid((width + kTileX - 1) / kTileX, (height + kTileY - 1) / kTileY);
  const bool aligned = width % 4 == 0 && (uintptr_t(in) | uintptr_t(out)) % 16 == 0;
  const auto kernel = aligned ? convolvePatches<kRadius, true> : convolvePatches<kRadius, false>;
  kernel<<<grid, dim3(kBlockX, kBlockY)>>>(in, out, filter, width, height);
  CUDA_CHECK(cudaGetLastError());
}

void convolve(const float* in, float* out, const float* filter, int width, int height, int radius) {
  constexpr decltype(&launch<0>) kByRadius[] = {launch<0>, launch<1>, launch<2>, launch<3>,
                                                launch<4>};
  kByRadius[radius](in, out, filter, width, height);
}
