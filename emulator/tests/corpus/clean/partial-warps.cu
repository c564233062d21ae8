// Masks from a ballot, tiles that part ways, aggregated atomics and a block that ends in half a
// warp.
#include "common.h"

__global__ void raggedSum(const int* in, int* total, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned mask = __ballot_sync(~0U, i < n);
  if (i >= n) return;
  int sum = in[i];
  for (int d = 16; d > 0; d /= 2) {
    const int other = __shfl_down_sync(mask, sum, d);
    if (threadIdx.x % 32 + d < __popc(mask)) sum += other;
  }
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void keepOdd(const int* in, int* kept, int* count) {
  const int value = in[threadIdx.x];
  if (value % 2 == 0) return;
  const unsigned mask = __activemask();
  const int leader = __ffs(mask) - 1, lane = threadIdx.x % 32;
  int start;
  if (lane == leader) start = atomicAdd(count, __popc(mask));
  start = __shfl_sync(mask, start, leader);
  kept[start + __popc(mask & ((1U << lane) - 1))] = value;
}

__global__ void tilesApart(int* out) {
  __shared__ int cell[48];
  const int t = threadIdx.x;
  const unsigned mask = 0xFFU << (t % 32 / 8 * 8);
  cell[t] = t;
  for (int round = 0; round <= t / 8; ++round) {
    __syncwarp(mask);
    const int neighbour = cell[t ^ 1];
    __syncwarp(mask);
    cell[t] = neighbour + 1;
  }
  out[t] = cell[t];
}

int main() {
  const Buffer<int> in(77, identity), total(1, zero), kept(24), count(1, zero), out(48);
  raggedSum<<<2, 64>>>(in, total, 77);
  keepOdd<<<1, 48>>>(in, kept, count);
  tilesApart<<<1, 48>>>(out);
  return verdict(total.at(0) == 77 * 38 && count.at(0) == 24 && kept.at(23) % 2 == 1 &&
                 out.at(47) == 53);
}
