// cuda::atomic_ref: read-modify-write operations, and acquire / release ordering that protects
// plain data.
#include <cmath>
#include <cstring>
#include <cuda/atomic>

#include "../harness.h"

static Random lcg{1921};

template <class T>
using DeviceRef = cuda::atomic_ref<T, cuda::thread_scope_device>;
template <class T>
using BlockRef = cuda::atomic_ref<T, cuda::thread_scope_block>;
constexpr int BLOCKS = 4, T = 64;
struct State {
  u64 wide, guarded, total;
  u32 bits, product, lock, arrived;
  int low, high, difference;
  float real;
  u32 partial[BLOCKS];
};

__global__ void modify(const u32* in, State* s) {
  u32 v = in[blockIdx.x * T + threadIdx.x];
  cuda::atomic_ref<u64>(s->wide).fetch_add(u64(v) << 8);
  DeviceRef<u32>(s->bits).fetch_xor(v, cuda::memory_order_relaxed);
  DeviceRef<int>(s->low).fetch_min(int(v), cuda::memory_order_acquire);
  DeviceRef<int>(s->high).fetch_max(int(v), cuda::memory_order_release);
  DeviceRef<int>(s->difference).fetch_sub(int(v & 255), cuda::memory_order_acq_rel);
  DeviceRef<float>(s->real).fetch_add(float(v & 15), cuda::memory_order_relaxed);
  if (threadIdx.x % 8) return;
  DeviceRef<u32> product(s->product);
  for (u32 seen = product.load(cuda::memory_order_relaxed);
       !product.compare_exchange_weak(seen, seen * (v | 1));) {
  }
}
__global__ void lastBlockSums(const u32* in, State* s) {
  if (threadIdx.x != 0) return;
  s->partial[blockIdx.x] = in[blockIdx.x] >> 4;
  if (DeviceRef<u32>(s->arrived).fetch_add(1, cuda::memory_order_acq_rel) != BLOCKS - 1) return;
  for (int b = 0; b < BLOCKS; b++) s->total += u64(s->partial[b]) * (b + 1);
}
__global__ void handOver(const u32* in,
                         u32* out) {  // the first warp waits for data from the second
  __shared__ u32 data[32], ready[32];
  int t = threadIdx.x, lane = t % 32;
  if (t < 32) ready[t] = 0;
  __syncthreads();
  BlockRef<u32> flag(ready[lane]);
  if (t >= 32) {
    data[lane] = in[t] * 3;
    flag.store(1, cuda::memory_order_release);
    return;
  }
  while (flag.load(cuda::memory_order_acquire) == 0) {
  }
  out[lane] = data[lane] + in[t];
}
__global__ void spinLock(const u32* in, State* s) {  // two lanes of every warp compete
  if (threadIdx.x % 16) return;
  DeviceRef<u32> lock(s->lock);
  while (lock.exchange(1, cuda::memory_order_acquire) != 0) {
  }
  s->guarded += in[blockIdx.x * T + threadIdx.x];
  lock.store(0, cuda::memory_order_release);
}

int main() {
  vector<State> start(1);
  start[0].product = 1;
  Buffer<State> state(start);
  Buffer<u32> in(lcg.draw<u32>(BLOCKS * T, ~0u)), out(32);
  modify<<<BLOCKS, T>>>(in.p, state.p);
  lastBlockSums<<<BLOCKS, T>>>(in.p, state.p);
  FINISH();
  State s = state.get()[0];
  printf("fetch_add %llu, fetch_xor %x, fetch_sub %d\n", s.wide, s.bits, s.difference);
  printf("fetch_min %d, fetch_max %d, float fetch_add %.1f\n", s.low, s.high, s.real);
  printf("compare_exchange product: %x\nlast block: total %llu, arrived %u\n", s.product, s.total,
         s.arrived);
  handOver<<<1, T>>>(in.p, out.p);
  FINISH();
  showRows({"hand-over between warps"}, out.get());
  spinLock<<<BLOCKS, T>>>(in.p, state.p);
  FINISH();
  s = state.get()[0];
  printf("spin lock: sum %llu, lock %u\n", s.guarded, s.lock);
}
