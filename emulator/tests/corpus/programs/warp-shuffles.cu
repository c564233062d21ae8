// Shuffles of every kind, width and operand size, with full and partial masks. Source lanes always
// take part.
#include <cmath>
#include <cstring>

#include "../expressions.h"
#include "../harness.h"

static Random lcg{2273};

constexpr int N = 96;
constexpr u32 ALL = 0xffffffffu;

__device__ u32 scan(u32 v, int lane, int width) {
  for (int d = 1; d < width; d *= 2) {
    u32 other = __shfl_up_sync(ALL, v, d, width);
    if (lane % width >= d) v += other;
  }
  return v;
}
__device__ u32 halves(u32 v, int lane) {
  if (lane < 16) return __shfl_xor_sync(0x0000ffffu, v, 5);
  return __shfl_down_sync(0xffff0000u, v, 3, 16) + 1;
}
__device__ u32 oddLanes(u32 v, int lane) {
  return lane & 1 ? __shfl_sync(0xaaaaaaaau, v, (lane + 6) & 31) : 0;
}
__device__ u32 quadMasks(u32 v, int lane) { return __shfl_xor_sync(0xfu << (lane & 28), v, 3); }
__device__ u32 ballotMask(u32 v) {
  u32 mask = __ballot_sync(ALL, v % 3 == 0);
  return v % 3 == 0 ? __shfl_sync(mask, v, __ffs(int(mask)) - 1) : 7;
}

// clang-format off
#define OPS(X) \
  X(__shfl_sync(ALL, v, 5)) X(__shfl_sync(ALL, v, int(v & 31))) X(__shfl_sync(ALL, v, lane + 37)) X(__shfl_sync(ALL, v, 11, 8)) \
  X(__shfl_sync(ALL, v, lane + 1, 4)) X(__shfl_sync(ALL, v, 0, 1)) X(__shfl_up_sync(ALL, v, 1)) X(__shfl_up_sync(ALL, v, 31)) \
  X(__shfl_up_sync(ALL, v, 3, 8)) X(__shfl_down_sync(ALL, v, 0)) X(__shfl_down_sync(ALL, v, 16)) X(__shfl_down_sync(ALL, v, 5, 16)) \
  X(__shfl_down_sync(ALL, v, 1, 2)) X(__shfl_xor_sync(ALL, v, 31)) X(__shfl_xor_sync(ALL, v, 6, 8)) X(__shfl_xor_sync(ALL, v, 8, 8)) \
  X(__shfl_xor_sync(ALL, float(v), 1)) X(__shfl_down_sync(ALL, double(v), 2)) X(__shfl_up_sync(ALL, u64(v) * v, 4, 16)) \
  X(scan(v, lane, 32)) X(scan(v, lane, 8)) X(halves(v, lane)) X(oddLanes(v, lane)) X(quadMasks(v, lane)) X(ballotMask(v))
// clang-format on

__global__ void evaluate(const u32* in, u64* out) {
  int i = threadIdx.x, lane = i % 32;
  u32 v = in[i];
  out += i;
  OPS(STORE)
}

__global__ void shortWarp(const u32* in, u64* out) {  // 44 threads: the second warp has 12 lanes
  int i = threadIdx.x, lanes = i < 32 ? 32 : 12;
  out[i] = __shfl_sync(i < 32 ? ALL : 0xfffu, in[i], (i % 32 + 1) % lanes);
}

int main() {
  const vector<const char*> labels = {OPS(LABEL)};
  Buffer<u32> in(lcg.draw<u32>(N, ~0u));
  Buffer<u64> out(labels.size() * N), rotated(44);
  evaluate<<<1, N>>>(in.p, out.p);
  shortWarp<<<1, 44>>>(in.p, rotated.p);
  FINISH();
  showRows(labels, out.get());
  showRows({"rotation in a short warp"}, rotated.get());
}
