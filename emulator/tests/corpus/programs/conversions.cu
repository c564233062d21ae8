// Conversions between integer and floating types. C++ casts and intrinsics get in-range values
// only; out-of-range values and NaN go through PTX cvt, which is defined to saturate.
#include <cmath>
#include <cstring>

#include "../expressions.h"
#include "../harness.h"

static Random lcg{2131};

#define CVT(name, To, to, From, from, op)     \
  __device__ To name(From v) {                \
    To r;                                     \
    asm(op " %0, %1;" : "=" to(r) : from(v)); \
    return r;                                 \
  }
CVT(sat_s32_f32, int, "r", float, "f", "cvt.rzi.s32.f32")
CVT(sat_u32_f32, u32, "r", float, "f", "cvt.rni.u32.f32")
CVT(sat_s64_f32, i64, "l", float, "f", "cvt.rmi.s64.f32")
CVT(sat_u64_f32, u64, "l", float, "f", "cvt.rpi.u64.f32")
CVT(sat_s32_f64, int, "r", double, "d", "cvt.rni.s32.f64")
CVT(sat_u32_f64, u32, "r", double, "d", "cvt.rzi.u32.f64")
CVT(sat_s64_f64, i64, "l", double, "d", "cvt.rzi.s64.f64")
CVT(sat_u64_f64, u64, "l", double, "d", "cvt.rzi.u64.f64")
CVT(sat_s16_f32, short, "h", float, "f", "cvt.rni.s16.f32")
CVT(sat_u8_f32, u32, "r", float, "f", "cvt.rni.u8.f32")
CVT(sat_s8_s32, int, "r", int, "r", "cvt.sat.s8.s32")
CVT(sat_u32_s64, u32, "r", i64, "l", "cvt.sat.u32.s64")

constexpr int N = 256;
#define MODES(X, f, v) X(f##_rn(v)) X(f##_rz(v)) X(f##_ru(v)) X(f##_rd(v))
// clang-format off
#define OPS(X) \
  MODES(X, __float2int, fs) MODES(X, __float2uint, fabsf(fs)) MODES(X, __float2ll, fs) MODES(X, __double2int, ds) \
  MODES(X, __double2ull, fabs(ds)) MODES(X, __double2float, d) MODES(X, __int2float, k) MODES(X, __uint2float, u32(k)) \
  MODES(X, __ll2float, w) MODES(X, __ull2float, u64(w)) MODES(X, __ll2double, w) MODES(X, __ull2double, u64(w)) \
  X(int(fs)) X(i64(ds)) X(double(f)) X(double(k)) X(float(short(k))) X(__saturatef(f)) \
  X(rintf(f)) X(floorf(f)) X(ceilf(f)) X(truncf(f)) X(roundf(f)) X(rint(d)) X(floor(d)) X(ceil(d)) X(trunc(d)) X(round(d)) \
  X(sat_s32_f32(f)) X(sat_u32_f32(f)) X(sat_s64_f32(f)) X(sat_u64_f32(f)) X(sat_s32_f64(d)) X(sat_u32_f64(d)) \
  X(sat_s64_f64(d)) X(sat_u64_f64(d)) X(sat_s16_f32(f)) X(sat_u8_f32(f)) X(sat_s8_s32(k)) X(sat_u32_s64(w))
// clang-format on

__global__ void evaluate(const float* floats, const double* doubles, const i64* integers,
                         u64* out) {
  int i = threadIdx.x;
  float f = floats[i], fs = fabsf(f) < 2e9f ? f : 0.f;
  double d = doubles[i], ds = fabs(d) < 2e9 ? d : 0.;
  i64 w = integers[i];
  int k = int(w);
  out += i;
  OPS(STORE)
}

int main() {
  const double edges[] = {0.,     0.5,      1.5,       2.5,          0x1.fffffep-2, 254.5,
                          255.5,  32767.5,  8388607.5, 2147483647.5, 0x1p31,        0x1p32,
                          0x1p63, 0x1p64,   0x1p-149,  0x1.8p-149,   0x1p-1074,     0x1.000001p0,
                          1e38,   INFINITY, NAN};
  const u64 integerEdges[] = {0,
                              1,
                              127,
                              128,
                              16777217,
                              16777219,
                              0x7fffffff,
                              0x80000000,
                              0xffffffff,
                              (1ull << 53) + 1,
                              (1ull << 62) + (1ull << 38) + 1,
                              ~0ull >> 1,
                              1ull << 63};
  vector<float> f(N);
  vector<double> d(N);
  vector<i64> w(N);
  for (int i = 0; i < N; i++) {
    u64 r = lcg();
    r = r << 32 | lcg();
    w[i] = i64(r) >> lcg() % 60;
    d[i] = std::ldexp(double(i64(r) >> 11), int(lcg() % 48) - 58);
  }
  int n = 0;
  for (double e : edges) {
    d[n++] = e;
    d[n++] = -e;
  }
  n = 0;
  for (u64 e : integerEdges) {
    w[n++] = i64(e);
    w[n++] = i64(0 - e);
  }
  for (int i = 0; i < N; i++) f[i] = float(d[i]);
  d[N - 1] = 1e300;
  d[N - 2] = -1e300;
  const vector<const char*> labels = {OPS(LABEL)};
  Buffer<float> df(f);
  Buffer<double> dd(d);
  Buffer<i64> dw(w);
  Buffer<u64> out(labels.size() * N);
  evaluate<<<1, N>>>(df.p, dd.p, dw.p, out.p);
  FINISH();
  showRows(labels, out.get());
}
