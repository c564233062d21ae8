// Asynchronous global-to-shared copies: pipeline primitives, cuda::barrier, cuda::pipeline and
// cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
#include <cmath>
#include <cstring>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "../harness.h"

static Random lcg{1952};

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
constexpr int T = 64, TILES = 8;

__global__ void primitives(const u32* in, u32* out) {
  __shared__ __align__(16) u32 a[T], b[2 * T], c[4 * T], z[4 * T];
  int t = threadIdx.x, u = T - 1 - t;
  for (int k = 0; k < 4; k++) z[4 * t + k] = 0xdeadu;
  __syncthreads();
  __pipeline_memcpy_async(a + t, in + t + 1, 4);
  __pipeline_commit();
  __pipeline_memcpy_async(b + 2 * t, in + 2 * t, 8);
  __pipeline_memcpy_async(c + 4 * t, in + 4 * u, 16);
  __pipeline_memcpy_async(z + 4 * t, in + 4 * t, 16, 8);
  __pipeline_commit();  // the last 8 bytes are zero-filled
  __pipeline_wait_prior(1);
  u32 h = a[t];
  __pipeline_wait_prior(0);
  __syncthreads();
  for (int k = 0; k < 4; k++)
    h = (h * 31 + b[2 * u + k / 2]) * 31 + c[4 * u + k] + 7 * z[4 * u + k];
  out[t] = h;
}
__global__ void withBarrier(const u32* in, u32* out) {
  __shared__ __align__(16) u32 s[T];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, T);
  block.sync();
  u32 h = 0;
  for (int tile = 0; tile < TILES; tile++) {
    cuda::memcpy_async(block, s, in + tile * T, cuda::aligned_size_t<16>(sizeof s), barrier);
    barrier.arrive_and_wait();
    h = h * 31 + s[(threadIdx.x + 33) % T];
    block.sync();
  }
  out[threadIdx.x] = h;
}
__global__ void doubleBuffered(const u32* in, u32* out) {
  __shared__ u32 s[2][T];
  auto pipe = cuda::make_pipeline();
  u32 t = threadIdx.x, h = 0;
  for (int tile = 0, next = 0; tile < TILES; tile++) {
    for (; next < TILES && next < tile + 2; next++) {
      pipe.producer_acquire();
      cuda::memcpy_async(&s[next % 2][t], in + next * T + t, sizeof(u32), pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    __syncthreads();
    h = h * 33 + s[tile % 2][T - 1 - t];
    __syncthreads();
    pipe.consumer_release();
  }
  out[t] = h;
}
__global__ void groupCopy(const u32* in, u32* out) {
  __shared__ __align__(16) u32 s[150];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, s, in + 3, sizeof s);
  cg::wait(block);
  out[threadIdx.x] = s[149 - threadIdx.x] + 3 * s[threadIdx.x];
}

int main() {
  Buffer<u32> in(lcg.draw<u32>(T * TILES, ~0u)), out(T);
  RUN(primitives, 1, T, out, in.p, out.p);
  RUN(withBarrier, 1, T, out, in.p, out.p);
  RUN(doubleBuffered, 1, T, out, in.p, out.p);
  RUN(groupCopy, 1, T, out, in.p, out.p);
}
