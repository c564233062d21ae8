// A cooperative stencil, tiles larger than a warp, and a block-wide pipeline.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/pipeline>

#include "common.h"

namespace cg = cooperative_groups;

__global__ void rotate(int* a, int* b, int steps) {
  const cg::grid_group grid = cg::this_grid();
  for (int step = 0; step < steps; ++step) {
    b[grid.thread_rank()] = a[(grid.thread_rank() + 1) % grid.size()];
    grid.sync();
    int* next = b;
    b = a;
    a = next;
  }
}

__global__ void wideTiles(int* out) {
  __shared__ int cell[256];
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  cell[threadIdx.x] = threadIdx.x;
  tile.sync();
  out[threadIdx.x] = cg::reduce(tile, cell[threadIdx.x ^ 127], cg::plus<int>());
}

__global__ void countWideTiles(int* count) {
  const auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  const int threads = cg::reduce(tile, 1, cg::plus<int>());
  if (tile.thread_rank() == 0) atomicAdd(count, threads);
}

__global__ void staged(const int* in, int* out, int rounds) {
  __shared__ int stage[2][64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int round = 0, fetched = 0; round < rounds; ++round) {
    for (; fetched < rounds && fetched < round + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stage[fetched % 2], in + 64 * fetched, sizeof stage[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += stage[round % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = sum;
}

int main() {
  const Buffer<int> a(512, identity), b(512), sums(256), out(64), count(1, zero);
  int *first = a, *second = b, steps = 6;
  void* arguments[] = {&first, &second, &steps};
  staged<<<1, 64>>>(a, out, 5);
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate), 8, 64, arguments);
  wideTiles<<<1, 256>>>(sums);
  countWideTiles<<<1, 256>>>(count);
  return verdict(a.at(0) == 6 && count.at(0) == 256 && sums.at(0) == 127 * 64 &&
                 out.at(0) == 5 * 63 + 640);
}
