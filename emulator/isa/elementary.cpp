#include "emulator/isa/elementary.h"

namespace gpulab::isa {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// In (-1, 1). Like the hardware, this loses the phase of a huge angle.
double turnsOf(double radians) {
  const double turns = radians * (std::numbers::inv_pi / 2);
  return turns - std::trunc(turns);
}

double sineOfTurns(double turns) {
  if (turns == 0) return turns;
  turns -= std::rint(turns);
  if (std::abs(turns) > 0.25) turns = std::copysign(0.5, turns) - turns;
  const double angle = turns * 2 * std::numbers::pi;
  return angle * factorialSeries<1, 2, 8>(-angle * angle);
}

}  // namespace

double binaryLogarithm(double x) {
  if (x == 0) return -std::numeric_limits<double>::infinity();
  if (x < 0) return kNan;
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

double sine(double x) { return x == 0 ? x : sineOfTurns(turnsOf(x)); }

double cosine(double x) { return sineOfTurns(0.25 - std::abs(turnsOf(x))); }

double hyperbolicTangent(double x) {
  // Near zero the formula below would cancel.
  if (std::abs(x) < 0.25) {
    return x * factorialSeries<1, 2, 5>(x * x) / factorialSeries<0, 2, 5>(x * x);
  }
  return 1 - 2 / (powerOfTwo(2 * std::numbers::log2e * x) + 1);
}

}  // namespace gpulab::isa
