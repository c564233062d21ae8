// Hand-written PTX: bit fields, carry chains, predicates, local labels, special registers and
// explicit memory spaces.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{1954};

#define LABEL(...) #__VA_ARGS__,
#define STORE(...)         \
  *out = u64(__VA_ARGS__); \
  out += N;

constexpr int N = 128;
#define ASM(name, text)                                              \
  __device__ u32 name(u32 a, u32 b, u32 c) {                         \
    u32 r;                                                           \
    asm volatile("{ " text " }" : "=r"(r) : "r"(a), "r"(b), "r"(c)); \
    return r;                                                        \
  }
ASM(bfeUnsigned, "bfe.u32 %0, %1, %2, %3;");
ASM(bfeSigned, "bfe.s32 %0, %1, %2, %3;");
ASM(bfi, "bfi.b32 %0, %1, %2, %3, 9;");
ASM(bfind, "bfind.s32 %0, %1;");
ASM(bfindShift, "bfind.shiftamt.u32 %0, %1;");
ASM(lop3, "lop3.b32 %0, %1, %2, %3, 0x6a;");
ASM(prmt, "prmt.b32 %0, %1, %2, %3;");
ASM(prmtF4e, "prmt.b32.f4e %0, %1, %2, %3;");
ASM(shl, "shl.b32 %0, %1, %2;");
ASM(shrSigned, "shr.s32 %0, %1, %2;");
ASM(madHi, "mad.hi.s32 %0, %1, %2, %3;");
ASM(addSat, "add.sat.s32 %0, %1, %2;");
ASM(subSat, "sub.sat.s32 %0, %1, %2;");
ASM(slct, "slct.u32.s32 %0, %1, %2, %3;");
ASM(carry, ".reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, t, %3; addc.u32 %0, t, 0;");
ASM(borrow, ".reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, %3, t;");
ASM(madCarry, ".reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, t;");
ASM(swapHalves, ".reg .b16 lo, hi; mov.b32 {lo, hi}, %1; mov.b32 %0, {hi, lo};");
ASM(predicated,
    ".reg .pred p, q; .reg .u32 t; setp.lt.s32 p|q, %1, %2; mov.u32 t, %3; @p add.u32 t, t, 5;"
    "setp.hi.and.u32 p, %1, %3, q; @!p xor.b32 t, t, 255; selp.u32 %0, t, %2, q;")
ASM(loop,
    ".reg .pred p; .reg .u32 n, s; and.b32 n, %1, 7; mov.u32 s, %2;\nAGAIN: mad.lo.u32 s, s, 3, n;"
    "setp.ne.u32 p, n, 0; sub.u32 n, n, 1; @p bra AGAIN; mov.u32 %0, s;")

__device__ u32 laneId() {
  u32 r;
  asm("mov.u32 %0, %%laneid;" : "=r"(r));
  return r;
}
__device__ u32 lanesBelow() {
  u32 r;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r));
  return r;
}
__device__ u64 madWide(u32 a, u32 b, u64 c) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(c) : "r"(a), "r"(b));
  return c;
}
__device__ u32 vectorLoad(const u32* p) {
  u32 x, y, z, w;
  asm("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4+16];"
      : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
      : "l"(__cvta_generic_to_global(p)));
  return x + 3 * y + 5 * z + 7 * w;
}
__device__ u32 throughShared(u32 v) {
  __shared__ u32 s[N];
  u32 base = u32(__cvta_generic_to_shared(s)), r;
  asm volatile("st.shared.u32 [%0], %1;" : : "r"(base + 4 * threadIdx.x), "r"(v) : "memory");
  asm volatile("bar.sync 1, %0;" : : "n"(N) : "memory");
  asm volatile("ld.shared.s16 %0, [%1+2];"
               : "=r"(r)
               : "r"(base + 4 * (N - 1 - threadIdx.x))
               : "memory");
  return r;
}

// clang-format off
#define OPS(X) \
  X(bfeUnsigned(a, b % 40, c % 40)) X(bfeSigned(a, b % 40, c % 40)) X(bfi(a, b, c % 40)) X(bfind(a, 0, 0)) X(bfindShift(a, 0, 0)) \
  X(lop3(a, b, c)) X(prmt(a, b, c & 0xffff)) X(prmtF4e(a, b, c & 3)) X(shl(a, b % 70, 0)) X(shrSigned(a, b % 70, 0)) \
  X(madHi(a, b, c)) X(addSat(a, b, 0)) X(subSat(a, b, 0)) X(slct(a, b, c)) X(carry(a, b, c)) X(borrow(a, b, c)) \
  X(madCarry(a, b, c)) X(swapHalves(a, 0, 0)) X(predicated(a, b, c)) X(loop(a, b, 0)) X(laneId()) X(lanesBelow()) \
  X(madWide(a, b, u64(c) << 20)) X(vectorLoad(in + i / 2 * 4)) X(throughShared(a))
// clang-format on

__global__ void evaluate(const u32* in, u64* out) {
  int i = threadIdx.x;
  u32 a = in[i], b = in[N + i], c = in[2 * N + i];
  out += i;
  OPS(STORE)
}

int main() {
  const u32 edges[6] = {0, 1, 32, 0x7fffffff, 0x80000000, 0xffffffff};
  vector<u32> h = lcg.draw<u32>(3 * N, ~0u);
  for (int i = 0; i < 36; i++) {
    h[i] = edges[i / 6];
    h[N + i] = edges[i % 6];
  }
  const vector<const char*> labels = {OPS(LABEL)};
  Buffer<u32> in(h);
  Buffer<u64> out(labels.size() * N);
  evaluate<<<1, N>>>(in.p, out.p);
  FINISH();
  showRows(labels, out.get());
}
