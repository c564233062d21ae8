// Cooperative groups: tiles, partitions, reduce and scan, then a cooperative launch of two blocks
// with grid.sync.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cmath>
#include <cstring>

#include "../expressions.h"
#include "../harness.h"

static Random lcg{2824};

namespace cg = cooperative_groups;

constexpr int N = 128;
// clang-format off
#define OPS(X) \
  X(block.thread_rank() + 1000 * block.group_index().x) X(tile8.thread_rank() + 10 * tile8.meta_group_rank()) \
  X(tile4.meta_group_size() + 100 * tile4.num_threads()) X(tile8.shfl(v, 3)) X(tile8.shfl_down(v, 2)) X(tile4.shfl_up(v, 1)) \
  X(warp.shfl_xor(v, 9)) X(tile8.ballot(v & 1)) X(tile4.any(v % 5 == 0) != 0) X(tile4.all(v % 5 != 0) != 0) X(tile8.match_any(v & 3)) \
  X(cg::reduce(warp, v, cg::plus<u32>())) X(cg::reduce(tile8, int(v), cg::less<int>())) X(cg::reduce(tile4, v, cg::bit_xor<u32>())) \
  X(cg::reduce(warp, float(v & 1023), cg::plus<float>())) X(cg::reduce(tile8, u64(v) * v, cg::greater<u64>())) \
  X(cg::inclusive_scan(warp, v)) X(cg::exclusive_scan(tile8, v)) X(side.thread_rank() + 100 * side.num_threads()) \
  X(cg::reduce(side, v, cg::plus<u32>())) X(labelled.shfl(v, 0))
// clang-format on

__global__ void tiles(const u32* in, u64* out) {
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  auto tile8 = cg::tiled_partition<8>(block);
  auto tile4 = cg::tiled_partition<4>(warp);
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  u32 v = in[i];
  cg::coalesced_group side = cg::binary_partition(warp, (v & 16) != 0),
                      labelled = cg::labeled_partition(warp, int(v % 3));
  block.sync();
  out += i;
  OPS(STORE)
}

__global__ void acrossBlocks(u32* a, u32* b, int rounds) {
  cg::grid_group grid = cg::this_grid();
  int i = int(grid.thread_rank()), n = int(grid.num_threads());
  for (int r = 0; r < rounds; r++) {
    b[i] = a[n - 1 - i] * 3 + a[(i + 1) % n] + r;
    grid.sync();
    a[i] = b[(i + n / 2) % n] ^ b[i] >> 3;
    grid.sync();
  }
}

int main() {
  const vector<const char*> labels = {OPS(LABEL)};
  Buffer<u32> in(lcg.draw<u32>(N, ~0u)), other(N);
  Buffer<u64> out(labels.size() * N);
  tiles<<<2, N / 2>>>(in.p, out.p);
  FINISH();
  showRows(labels, out.get());
  int supported = 0, rounds = 4;
  CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  printf("cooperative launch supported: %d\n", supported);
  void* arguments[] = {&in.p, &other.p, &rounds};
  CHECK(cudaLaunchCooperativeKernel((void*)acrossBlocks, dim3(2), dim3(N / 2), arguments));
  FINISH();
  showRows({"grid.sync rounds"}, in.get());
}
