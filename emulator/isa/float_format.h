#pragma once

// The bits of floating-point numbers: NaNs, flushing, saturation and rounding to any format.

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <optional>

#include "emulator/isa/form.h"

namespace gpulab::isa {

// In the order of .rn, .rz, .rm and .rp.
enum class Rounding : u8 { nearestEven, towardZero, down, up };

std::optional<Rounding> acceptRounding(Decoder& decoder);

// Runs a round-to-nearest handler in another of the host's rounding modes.
template <Handler kHandler>
void directed(const Instruction& instruction, Registers registers, LaneMask active) {
  static constexpr std::array kHostModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kHostModes[instruction.mode]);
  kHandler(instruction, registers, active);
  std::fesetround(FE_TONEAREST);
}

struct FloatFormat {
  unsigned exponentBits;
  unsigned fractionBits;

  constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
  constexpr u64 signBit() const { return u64{1} << (exponentBits + fractionBits); }
  constexpr u64 smallestNormal() const { return u64{1} << fractionBits; }
  constexpr u64 infinity() const { return signBit() - smallestNormal(); }
  constexpr u64 canonicalNan() const { return signBit() - 1; }
  constexpr u64 magnitude(u64 bits) const { return bits & (signBit() - 1); }
  constexpr u64 flushed(u64 bits) const {
    return magnitude(bits) < smallestNormal() ? bits & signBit() : bits;
  }
};

// Of one element of a pair.
constexpr FloatFormat formatOf(Type type) {
  if (type == Type::f16 || type == Type::f16x2) return {5, 10};
  if (type == Type::bf16 || type == Type::bf16x2) return {8, 7};
  return type == Type::f32 ? FloatFormat{8, 23} : FloatFormat{11, 52};
}

// The bits of ±significand × 2^exponent in `format`.
u64 encode(FloatFormat format, Rounding rounding, bool negative, u64 significand, int exponent);
// A NaN becomes the format's canonical one.
u64 encode(FloatFormat format, Rounding rounding, double value);
// The same under .ftz, which judges a result as if exponents had no lower limit. So it also flushes
// some that would round up to the smallest normal number.
u64 encodeFlushing(FloatFormat format, Rounding rounding, double value);

// Adding this to a double leaves the nearest integer, signed or not, in its low bits.
inline constexpr double kIntegerExposer = 0x1.8p52;

// Single-precision units give one NaN, whatever went in.
inline float canonical(float value) {
  return std::isnan(value) ? std::bit_cast<float>(0x7FFF'FFFF) : value;
}

// Double-precision units pass on the first NaN of their inputs, made quiet.
template <class... Inputs>
double withNanOf(double result, Inputs... inputsByRisingPriority) {
  u64 nan = 0xFFF8'0000'0000'0000;
  ((nan = std::isnan(inputsByRisingPriority) ? toLane(inputsByRisingPriority) : nan), ...);
  return std::isnan(result) ? fromLane<double>(nan | u64{1} << 51) : result;
}

template <class... Inputs>
float withNanOf(float result, Inputs... /*inputs*/) {
  return canonical(result);
}

// .ftz
template <class T>
T flush(T value) {
  constexpr FloatFormat kFormat = formatOf(kTypeOf<T>);
  const LaneOf<T> bits = toLane(value);
  const LaneOf<T> keep = -LaneOf<T>{(bits & static_cast<LaneOf<T>>(kFormat.infinity())) != 0};
  return fromLane<T>(bits & (keep | static_cast<LaneOf<T>>(kFormat.signBit())));
}

// .sat: NaN and -0 become +0.
template <class T>
T saturate(T value) {
  return value > 0 ? (value < 1 ? value : 1) : 0;
}

// min and max: a NaN loses to a number, and -0 is below +0.
template <class T, bool kMaximum>
T extremum(T a, T b) {
  const T tie = fromLane<T>(kMaximum ? toLane(a) & toLane(b) : toLane(a) | toLane(b));
  const T chosen = std::isnan(b) | (kMaximum ? a > b : a < b) ? a : b;
  return withNanOf(a == b ? tie : chosen, a, b);
}

// These two are exact, and have no branches so that they vectorise.
inline float widenBfloat16(u16 bits) { return fromLane<float>(u32{bits} << 16); }

inline float widenFloat16(u16 bits) {
  const u32 magnitude = bits & 0x7FFFU;
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
  const u32 subnormal = toLane(static_cast<float>(static_cast<s32>(magnitude)) * 0x1p-24F);
  return fromLane<float>((magnitude < 0x400 ? subnormal : normal) | (bits & 0x8000U) << 16);
}

// These three round to nearest even, likewise without branches.
inline u32 dropLowBits(u32 bits, unsigned count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

inline u32 narrowToFloat16(float value) {
  const float magnitude = std::abs(value);
  const u32 normal = std::min(dropLowBits(toLane(magnitude) - (112U << 23), 13), 0x7C00U);
  // At 0.5, a float's last place is that of a subnormal f16.
  const u32 subnormal = toLane(magnitude + 0.5F) - toLane(0.5F);
  const u32 bits = (magnitude < 0x1p-14F ? subnormal : normal) | (toLane(value) >> 16 & 0x8000);
  return std::isnan(value) ? 0x7FFF : bits;
}

inline u32 narrowToBfloat16(float value) {
  return std::isnan(value) ? 0x7FFF : dropLowBits(toLane(value), 16);
}

// One element of a half type, after .ftz if `flushes`.
inline float widenHalf(Type type, u16 bits, bool flushes) {
  if (flushes) bits = formatOf(type).flushed(bits);
  return formatOf(type).exponentBits == 5 ? widenFloat16(bits) : widenBfloat16(bits);
}

}  // namespace gpulab::isa
