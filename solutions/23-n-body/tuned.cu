// A pair takes 13 instructions, and the rest is spread over many pairs. If the points alone make
// too few blocks to keep every multiprocessor busy to the end, the bodies are split among blocks
// too.
#include "course.h"

constexpr int kBlock = 128;  // Threads per block, and bodies per tile.
constexpr int kPoints = 4;   // Per thread.
constexpr int kUnroll = 32;

// rsqrtf spends three more instructions on subnormal numbers, which the softening rules out.
__device__ float inverseRoot(float x) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ void addPulls(float4 body, const float3 (&points)[kPoints], float3 (&sums)[kPoints],
                         float softeningSquared) {
#pragma unroll
  for (int p = 0; p < kPoints; ++p) {
    const float3 d = {body.x - points[p].x, body.y - points[p].y, body.z - points[p].z};
    // In this order, nvcc 13.0 puts fewer operands in the same register bank.
    const float inverse = inverseRoot(softeningSquared + d.z * d.z + d.y * d.y + d.x * d.x);
    const float scale = (body.w * inverse) * (inverse * inverse);
    sums[p] = {sums[p].x + scale * d.x, sums[p].y + scale * d.y, sums[p].z + scale * d.z};
  }
}

// blockIdx.x chooses the points, and blockIdx.y a span of the bodies.
__global__ void __launch_bounds__(kBlock)
    sumSpan(const float4* bodies, const float3* points, float3* accelerations, int n, int m,
            int span, float softeningSquared) {
  __shared__ float4 tiles[2][kBlock];  // They take turns, which saves a barrier.
  const int first = blockIdx.x * kBlock * kPoints + threadIdx.x;
  const int begin = blockIdx.y * span;
  const int end = min(begin + span, n);
  const auto load = [&](int i) { return i < end ? bodies[i] : float4{}; };

  float4 arriving = load(begin + threadIdx.x);
  float3 own[kPoints];
  float3 sums[kPoints] = {};
#pragma unroll
  for (int p = 0; p < kPoints; ++p) own[p] = points[min(first + p * kBlock, m - 1)];

  for (int start = begin, side = 0; start < end; start += kBlock, side ^= 1) {
    tiles[side][threadIdx.x] = arriving;
    __syncthreads();  // This tile is whole, and everyone has finished reading the other.
    arriving = load(start + kBlock + threadIdx.x);
    const float4* tile = tiles[side];
    for (int j = 0; j < min(kBlock, end - start); j += kUnroll) {
#pragma unroll
      for (int i = 0; i < kUnroll; ++i) addPulls(tile[j + i], own, sums, softeningSquared);
    }
  }

#pragma unroll
  for (int p = 0; p < kPoints; ++p) {
    if (first + p * kBlock >= m) break;
    float3& result = accelerations[first + p * kBlock];
    if (gridDim.y == 1) {
      result = sums[p];
    } else {
      atomicAdd(&result.x, sums[p].x);
      atomicAdd(&result.y, sums[p].y);
      atomicAdd(&result.z, sums[p].z);
    }
  }
}

void gravity(const float4* bodies, const float3* points, float3* accelerations, int n, int m,
             float softening) {
  constexpr int kEnoughBlocks = 32768;
  const int across = (m - 1) / (kBlock * kPoints) + 1;
  const int span = ((n - 1) / (kBlock * max(kEnoughBlocks / across, 1)) + 1) * kBlock;
  const dim3 grid(across, (n - 1) / span + 1);
  if (grid.y > 1) CUDA_CHECK(cudaMemsetAsync(accelerations, 0, m * sizeof(float3)));
  sumSpan<<<grid, kBlock>>>(bodies, points, accelerations, n, m, span, softening * softening);
  CUDA_CHECK(cudaGetLastError());
}
