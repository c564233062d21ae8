// Every atomic function on global and on shared memory. Only results that no ordering can change
// are printed.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{1674};

using u16 = unsigned short;
struct Cells {
  u64 add64, umin64, umax64, and64, or64, xor64, exch64, olds64, cas64;
  i64 min64, max64;
  double addDouble;
  int add, sub, min, max;
  u32 umin, umax, inc, dec, andBits, orBits, xorBits, exch, olds, cas, winners, product, ticket,
      squares;
  float addFloat, exchFloat, oldsFloat;
  __half2 addHalf2;
  __nv_bfloat162 addBf162;
  __half addHalf;
  __nv_bfloat16 addBf16;
  u16 cas16;
};

template <class T, class F>
__device__ __forceinline__ void update(T* p, F f) {
  for (T seen = 0, was; (was = atomicCAS(p, seen, T(f(seen)))) != seen;) seen = was;
}
__device__ __forceinline__ void apply(Cells* c, u32 v) {
  u64 w = v * 0x9e3779b97f4a7c15ull;
  atomicAdd(&c->add, int(v) >> 12);
  atomicSub(&c->sub, int(v & 255));
  atomicAdd(&c->add64, w);
  atomicMin(&c->min, int(v));
  atomicMax(&c->max, int(v));
  atomicMin(&c->umin, v);
  atomicMax(&c->umax, v);
  atomicMin(&c->min64, i64(w));
  atomicMax(&c->max64, i64(w));
  atomicMin(&c->umin64, w);
  atomicMax(&c->umax64, w);
  atomicInc(&c->inc, 36);
  atomicDec(&c->dec, 49);
  atomicAnd(&c->andBits, ~(1u << v % 23));
  atomicOr(&c->orBits, 2u << v % 27);
  atomicXor(&c->xorBits, v);
  atomicAnd(&c->and64, ~(1ull << v % 47));
  atomicOr(&c->or64, 4ull << v % 59);
  atomicXor(&c->xor64, w);
  atomicAdd(&c->olds, atomicExch(&c->exch, v));
  atomicAdd(&c->olds64, atomicExch(&c->exch64, w));
  atomicAdd(&c->oldsFloat, atomicExch(&c->exchFloat, float(v & 63)));
  if (atomicCAS(&c->cas, 0u, v | 1) == 0) atomicAdd(&c->winners, 1u);
  update(&c->product, [v](u32 x) { return x * (v | 1); });
  update(&c->cas64, [w](u64 x) { return x + w; });
  update(&c->cas16, [v](u16 x) { return x + (v & 0xfff); });
  u32 ticket = atomicAdd(&c->ticket, 1u);
  atomicAdd(&c->squares, ticket * ticket);
  atomicAdd(&c->addFloat, float(int(v & 1023) - 400));
  atomicAdd(&c->addDouble, double(v));
  atomicAdd(&c->addHalf, __uint2half_rn(v & 7));
  atomicAdd(&c->addHalf2, __floats2half2_rn(float(v & 3), -1.f));
  atomicAdd(&c->addBf16, __uint2bfloat16_rn(v & 1));
  atomicAdd(&c->addBf162, __floats2bfloat162_rn(float(v >> 31), -1.f));
}
__global__ void onGlobal(const u32* in, Cells* c) {
  apply(c, in[blockIdx.x * blockDim.x + threadIdx.x]);
}
__global__ void onShared(const u32* in, Cells* c) {
  __shared__ Cells s;
  if (threadIdx.x == 0) s = *c;
  __syncthreads();
  apply(&s, in[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) *c = s;
}

static void print(const char* s, const Cells& c) {
  printf("%s add %d, sub %d, add64 %llx, inc %u, dec %u\n", s, c.add, c.sub, c.add64, c.inc, c.dec);
  printf("%s min/max signed %d %d, unsigned %u %u\n", s, c.min, c.max, c.umin, c.umax);
  printf("%s min/max 64 signed %lld %lld, unsigned %llu %llu\n", s, c.min64, c.max64, c.umin64,
         c.umax64);
  printf("%s and/or/xor %x %x %x, 64-bit %llx %llx %llx\n", s, c.andBits, c.orBits, c.xorBits,
         c.and64, c.or64, c.xor64);
  printf("%s exch totals %x %llx %.1f\n", s, c.olds + c.exch, c.olds64 + c.exch64,
         c.oldsFloat + c.exchFloat);
  printf("%s cas winners %u, product %x, sum64 %llx, sum16 %d\n", s, c.winners, c.product, c.cas64,
         c.cas16);
  printf("%s tickets %u, squares %u, float %.1f, double %.1f\n", s, c.ticket, c.squares, c.addFloat,
         c.addDouble);
  printf("%s half %g, half2 %g %g, bfloat16 %g, bfloat162 %g %g\n", s, __half2float(c.addHalf),
         __low2float(c.addHalf2), __high2float(c.addHalf2), __bfloat162float(c.addBf16),
         __low2float(c.addBf162), __high2float(c.addBf162));
}

int main() {
  vector<Cells> start(1);
  Cells& c = start[0];
  c.umin = c.andBits = ~0u;
  c.umin64 = c.and64 = ~0ull;
  c.product = 1;
  c.inc = c.dec = 1000;
  c.exch = 77;
  Buffer<u32> in(lcg.draw<u32>(96, ~0u));
  Buffer<Cells> global(start), shared(start);
  onGlobal<<<2, 48>>>(in.p, global.p);
  onShared<<<1, 80>>>(in.p, shared.p);
  FINISH();
  print("global", global.get()[0]);
  print("shared", shared.get()[0]);
}
