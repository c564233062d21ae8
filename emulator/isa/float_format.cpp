#include "emulator/isa/float_format.h"

#include <algorithm>

namespace gpulab::isa {
namespace {

bool roundsAway(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

// significand / 2^count, rounded.
u64 dropBits(u64 significand, int count, Rounding rounding, bool negative) {
  const u128 split = (u128{significand} << 64) >> std::min(count, 65);
  const u64 kept = split >> 64;
  const u64 fraction = split;
  constexpr u64 kHalf = u64{1} << 63;
  if (rounding == Rounding::nearestEven) return kept + (fraction > kHalf - (kept & 1));
  return kept + (fraction != 0 && roundsAway(rounding, negative));
}

}  // namespace

std::optional<Rounding> acceptRounding(Decoder& decoder) {
  return decoder.acceptOneOf({"rn", "rz", "rm", "rp"}).transform([](unsigned index) {
    return static_cast<Rounding>(index);
  });
}

u64 encode(FloatFormat format, Rounding rounding, bool negative, u64 significand, int exponent) {
  const u64 sign = negative ? format.signBit() : 0;
  if (significand == 0) return sign;

  const int spare = std::countl_zero(significand);
  const int biased = exponent + 63 - spare + format.bias();
  const int dropped = 63 - static_cast<int>(format.fractionBits) + std::max(1 - biased, 0);
  // The leading one, and any carry out of the rounding, add to the exponent field.
  const u64 magnitude = (static_cast<u64>(std::max(biased - 1, 0)) << format.fractionBits) +
                        dropBits(significand << spare, dropped, rounding, negative);
  if (magnitude < format.infinity()) return sign | magnitude;

  const bool overflows = rounding == Rounding::nearestEven || roundsAway(rounding, negative);
  return sign | (overflows ? format.infinity() : format.infinity() - 1);
}

u64 encode(FloatFormat format, Rounding rounding, double value) {
  const bool negative = std::signbit(value);
  if (std::isnan(value)) return format.canonicalNan();
  if (std::isinf(value)) return (negative ? format.signBit() : 0) | format.infinity();

  constexpr FloatFormat kDouble = formatOf(Type::f64);
  const u64 magnitude = kDouble.magnitude(toLane(value));
  const u64 scale = std::max<u64>(magnitude >> kDouble.fractionBits, 1) - 1;
  return encode(format, rounding, negative, magnitude - (scale << kDouble.fractionBits),
                static_cast<int>(scale) - 1074);
}

u64 encodeFlushing(FloatFormat format, Rounding rounding, double value) {
  const u64 bits = encode(format, rounding, value);
  if (format.magnitude(bits) != format.smallestNormal()) return format.flushed(bits);
  const bool tiny =
      format.magnitude(encode(format, rounding, 2 * value)) < 2 * format.smallestNormal();
  return tiny ? bits & format.signBit() : bits;
}

}  // namespace gpulab::isa
