#include "emulator/isa/elementary.h"

namespace gpulab::isa {

double binaryLogarithm(double x) {
  if (x == 0) return -std::numeric_limits<double>::infinity();
  if (x < 0) return std::numeric_limits<double>::quiet_NaN();
  if (!std::isfinite(x)) return x;

  int exponent = 0;
  double fraction = std::frexp(x, &exponent);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --exponent;
  }
  // ln(fraction) = 2 atanh(ratio)
  const double ratio = (fraction - 1) / (fraction + 1);
  double sum = 0;
#pragma GCC unroll 8
  for (int power = 13; power > 0; power -= 2) sum = sum * (ratio * ratio) + 1.0 / power;
  return exponent + 2 * std::numbers::log2e * ratio * sum;
}

double hyperbolicTangent(double x) {
  // Near zero the formula below would cancel.
  if (std::abs(x) < 0.25) {
    return x * factorialSeries<1, 2, 5>(x * x) / factorialSeries<0, 2, 5>(x * x);
  }
  return 1 - 2 / (powerOfTwo(2 * std::numbers::log2e * x) + 1);
}

}  // namespace gpulab::isa
