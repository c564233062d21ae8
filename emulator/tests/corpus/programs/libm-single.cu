// Single-precision math functions against a host double reference: documented ulp bound plus 2 ulp
// of slack.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2029};

constexpr int N = 64;
// device expression, reference, range of x, ulp bound, absolute bound, whether x also takes the
// special values
// clang-format off
#define FUNCTIONS(X) \
  X(expf(x), exp(x), -100, 88, 2, 0, 1) X(exp2f(x), exp2(x), -140, 127, 2, 0, 1) X(exp10f(x), pow(10., x), -30, 30, 2, 0, 1) \
  X(expm1f(x), expm1(x), -2, 2, 1, 0, 1) X(logf(x), log(x), 0.01, 100, 1, 0, 1) X(log2f(x), log2(x), 0.01, 100, 1, 0, 1) \
  X(log10f(x), log10(x), 0.01, 1e6, 2, 0, 1) X(log1pf(x), log1p(x), -0.9, 4, 1, 0, 1) X(powf(x, y), pow(x, y), 0.01, 50, 4, 0, 1) \
  X(sinf(x), sin(x), -100, 100, 2, 0, 1) X(cosf(x), cos(x), -100, 100, 2, 0, 1) X(tanf(x), tan(x), -10, 10, 4, 0, 1) \
  X(sinf(x), sin(x), 1e6, 1e12, 2, 0, 0) X(asinf(x), asin(x), -1, 1, 2, 0, 1) X(acosf(x), acos(x), -1, 1, 2, 0, 1) \
  X(atanf(x), atan(x), -20, 20, 2, 0, 1) X(atan2f(x, y), atan2(x, y), -5, 5, 3, 0, 1) X(sinhf(x), sinh(x), -9, 9, 3, 0, 1) \
  X(coshf(x), cosh(x), -9, 9, 2, 0, 1) X(tanhf(x), tanh(x), -5, 5, 2, 0, 1) X(asinhf(x), asinh(x), -9, 9, 3, 0, 1) \
  X(erff(x), erf(x), -3, 3, 2, 0, 1) X(erfcf(x), erfc(x), -3, 8, 4, 0, 1) X(tgammaf(x), tgamma(x), 0.1, 30, 5, 0, 1) \
  X(lgammaf(x), lgamma(x), 3, 90, 6, 0, 1) X(cbrtf(x), cbrt(x), -1e3, 1e3, 1, 0, 1) X(hypotf(x, y), hypot(x, y), -9, 9, 3, 0, 1) \
  X(rsqrtf(x), 1 / sqrt(x), 0.01, 1e4, 2, 0, 1) X(fmodf(x, y), fmod(x, y), -1e4, 1e4, 0, 0, 1) \
  X(remainderf(x, y), remainder(x, y), -1e4, 1e4, 0, 0, 1) X(ldexpf(x, -130), ldexp(x, -130), -99, 99, 1, 0, 1) \
  X(__fdividef(x, y), x / y, -99, 99, 2, 0, 0) X(__expf(x), exp(x), -5, 5, 7, 0, 0) X(__logf(x), log(x), 0.5, 2, 0, 3.6e-7, 0) \
  X(__log2f(x), log2(x), 2.5, 1e4, 2, 0, 0) X(__sinf(x), sin(x), -3.14, 3.14, 0, 3.6e-7, 0) \
  X(__cosf(x), cos(x), -3.14, 3.14, 0, 4.2e-7, 0)
// clang-format on

struct Function {
  const char* name;
  double (*reference)(double, double);
  double lo, hi, ulps, absolute;
  int specials;
};
#define DESCRIBE(expr, ref, ...) \
  {#expr, [](double x, double y) -> double { return ref; }, __VA_ARGS__},
#define EVALUATE(expr, ...) \
  x = xs[i];                \
  out[i] = expr;            \
  i += N;

__global__ void evaluate(const float* xs, const float* ys, float* out) {
  int i = threadIdx.x;
  float x, y = ys[i];
  FUNCTIONS(EVALUATE)
}

static bool within(float got, double want, const Function& f) {
  if (std::isnan(want)) return std::isnan(got);
  if (std::fabs(want) >= 0x1p128) return std::isinf(got) && (got > 0) == (want > 0);
  double ulp = std::fabs(want) < 0x1p-126 ? 0x1p-149 : std::ldexp(1., std::ilogb(want) - 23);
  if (f.ulps == 0 && f.absolute == 0) return got == want;  // documented as exact
  return std::fabs(got - want) <= (f.ulps + 2) * ulp + 1.5 * f.absolute;
}

int main() {
  const vector<Function> functions = {FUNCTIONS(DESCRIBE)};
  const float specials[8] = {0.f, -0.f, 1.f, -1.f, 1e-40f, INFINITY, -INFINITY, NAN};
  vector<float> xs, ys;
  for (int i = 0; i < N; i++)
    ys.push_back(float((0.25 + 3.5 * (lcg() * 0x1p-32)) * (i % 3 ? 1 : -1)));
  for (const Function& f : functions)
    for (int i = 0; i < N; i++)
      xs.push_back(f.specials && i < 8 ? specials[i]
                                       : float(f.lo + (f.hi - f.lo) * (lcg() * 0x1p-32)));
  Buffer<float> dx(xs), dy(ys), out(xs.size());
  evaluate<<<1, N>>>(dx.p, dy.p, out.p);
  FINISH();
  vector<float> got = out.get();
  for (size_t k = 0; k < functions.size(); k++) {
    const Function& f = functions[k];
    size_t i = k * N, end = i + N;
    while (i < end && within(got[i], f.reference(xs[i], ys[i % N]), f)) i++;
    printf("%s on [%g, %g]: ", f.name, f.lo, f.hi);
    if (i == end)
      printf("within bound\n");
    else
      printf("FAILED x=%a y=%a got %a want %a\n", xs[i], ys[i % N], got[i],
             f.reference(xs[i], ys[i % N]));
  }
}
