// IEEE float and double arithmetic in all four rounding modes, with minimum, maximum and
// comparisons.
#include <cfloat>
#include <cmath>
#include <cstring>

#include "../expressions.h"
#include "../harness.h"

static Random lcg{2373};

constexpr int N = 768;
#define MODES(X, f, ...) \
  X(f##_rn(__VA_ARGS__)) X(f##_rz(__VA_ARGS__)) X(f##_ru(__VA_ARGS__)) X(f##_rd(__VA_ARGS__))
// clang-format off
#define OPS(X) \
  MODES(X, __fadd, a, b) MODES(X, __fsub, a, b) MODES(X, __fmul, a, b) MODES(X, __fmaf, a, b, c) \
  MODES(X, __fdiv, a, b) MODES(X, __frcp, a) MODES(X, __fsqrt, a) \
  MODES(X, __dadd, x, y) MODES(X, __dsub, x, y) MODES(X, __dmul, x, y) MODES(X, __fma, x, y, z) \
  MODES(X, __ddiv, x, y) MODES(X, __drcp, x) MODES(X, __dsqrt, x) \
  X(fmaf(a, b, -__fmul_rn(a, b))) X(fma(x, y, -__dmul_rn(x, y))) X(c / a) X(z / x) X(sqrtf(fabsf(c))) X(sqrt(fabs(z))) \
  X(fminf(a, b)) X(fmaxf(a, b)) X(fmin(x, y)) X(fmax(x, y)) X(copysignf(a, b)) X(copysign(x, y)) \
  X((a < b) + 2 * (a == b) + 4 * !(a <= b) + 8 * (a != b)) X((x < y) + 2 * (x == y) + 4 * !(x <= y) + 8 * (x != y))
// clang-format on

__global__ void evaluate(const float* f, const double* d, u64* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = f[i], b = f[N + i], c = f[2 * N + i];
  double x = d[i], y = d[N + i], z = d[2 * N + i];
  out += i;
  OPS(STORE)
}

int main() {
  const float ef[16] = {0.f,     -0.f,     1.f,           -1.f,      3.f,
                        0.5f,    0x1p-24f, 0x1.000002p0f, 0x1p-149f, -0x1.fffffcp-127f,
                        FLT_MIN, FLT_MAX,  -FLT_MAX,      INFINITY,  -INFINITY,
                        NAN};
  const double ed[16] = {0.,        -0.,
                         1.,        -1.,
                         3.,        0.5,
                         0x1p-53,   0x1.0000000000001p0,
                         0x1p-1074, -0x1.ffffffffffffep-1023,
                         DBL_MIN,   DBL_MAX,
                         -DBL_MAX,  INFINITY,
                         -INFINITY, NAN};
  vector<float> f(3 * N);
  vector<double> d(3 * N);
  for (int i = 0; i < 3 * N; i++) {
    u32 r = lcg();
    u64 w = lcg();
    w = w << 32 | lcg();
    if (i % 2) {  // odd entries have nearby exponents; even ones span the whole finite range
      r = (r & 0x81ffffffu) | 0x3e000000u;
      w = (w & 0x803fffffffffffffull) | 0x3fc0000000000000ull;
    }
    memcpy(&f[i], &r, 4);
    memcpy(&d[i], &w, 8);
    if (!std::isfinite(f[i])) f[i] = 7.f;
    if (!std::isfinite(d[i])) d[i] = 7.;
  }
  for (int i = 0; i < 256; i++) {
    u32 k = lcg() % 16;
    f[i] = ef[i / 16];
    f[N + i] = ef[i % 16];
    f[2 * N + i] = ef[k];
    d[i] = ed[i / 16];
    d[N + i] = ed[i % 16];
    d[2 * N + i] = ed[k];
  }
  const vector<const char*> labels = {OPS(LABEL)};
  Buffer<float> df(f);
  Buffer<double> dd(d);
  Buffer<u64> out(labels.size() * N);
  evaluate<<<N / 128, 128>>>(df.p, dd.p, out.p);
  FINISH();
  showRows(labels, out.get());
}
