#pragma once

// The functions behind the approximate instructions. They use only operations that IEEE 754 defines
// exactly, so every host gives the same bits, which the host's libm would not.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "emulator/isa/float_format.h"

namespace gpulab::isa {

// The sum of x^n / (kFirst + n × kStep)! over n < kTerms.
template <unsigned kFirst, unsigned kStep, unsigned kTerms>
double factorialSeries(double x) {
  static constexpr auto kCoefficients = [] {
    std::array<double, kTerms> coefficients{};
    for (unsigned n = 0; n < kTerms; ++n) {
      double factorial = 1;
      for (unsigned i = 2; i <= kFirst + n * kStep; ++i) factorial *= i;
      coefficients[kTerms - 1 - n] = 1 / factorial;
    }
    return coefficients;
  }();
  double sum = 0;
#pragma GCC unroll 16
  for (const double coefficient : kCoefficients) sum = sum * x + coefficient;
  return sum;
}

// The inline functions have no branches, so that they vectorise.

// It saturates far outside the range of a float.
inline double powerOfTwo(double x) {
  constexpr double kLimit = 200;
  constexpr FloatFormat kDouble = formatOf(Type::f64);
  const double atLeast = x < -kLimit ? -kLimit : x;
  const double clamped = atLeast > kLimit ? kLimit : atLeast;
  const double shifted = clamped + kIntegerExposer;
  const double scale = fromLane<double>((toLane(shifted) + kDouble.bias()) << kDouble.fractionBits);
  return scale *
         factorialSeries<0, 1, 9>((clamped - (shifted - kIntegerExposer)) * std::numbers::ln2);
}

// In [-0.5, 0.5]. Like the hardware, this loses the phase of a huge angle.
inline double turnsOf(double radians) {
  const double turns = radians * (std::numbers::inv_pi / 2);
  return turns - std::rint(turns);
}

inline double sineOfTurns(double turns) {
  const double mirrored = std::copysign(0.5, turns) - turns;
  const double angle = (std::abs(turns) > 0.25 ? mirrored : turns) * (2 * std::numbers::pi);
  return angle * factorialSeries<1, 2, 8>(-angle * angle);
}

inline double sine(double x) { return std::copysign(1.0, x) * sineOfTurns(turnsOf(std::abs(x))); }
inline double cosine(double x) { return sineOfTurns(0.25 - std::abs(turnsOf(x))); }

double binaryLogarithm(double x);
double hyperbolicTangent(double x);

}  // namespace gpulab::isa
