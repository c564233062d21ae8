// Arithmetic on f16, bf16 and pairs of them: computed in a double, and rounded once.

#include "emulator/isa/elementary.h"
#include "emulator/isa/float_format.h"

namespace gpulab::isa {
namespace {

enum class Clamp : u8 { none, unit, positive };  // .sat and .relu

struct HalfMode {
  Type type;
  bool flushes;
  Clamp clamp;
  bool keepsNan;  // .NaN
};

// A sum of bf16 values may not fit a double. Rounding it to odd keeps the second rounding right.
double add(double a, double b) {
  const double sum = a + b;
  const double partOfB = sum - a;
  const double error = (a - (sum - partOfB)) + (b - partOfB);
  if (error == 0 || !std::isfinite(sum) || toLane(sum) % 2 == 1) return sum;
  return fromLane<double>((error > 0) == (sum > 0) ? toLane(sum) + 1 : toLane(sum) - 1);
}

double subtract(double a, double b) { return add(a, -b); }
double multiply(double a, double b) { return a * b; }
double multiplyAdd(double a, double b, double c) { return add(a * b, c); }
double negate(double a) { return -a; }
double absolute(double a) { return std::abs(a); }

u16 finish(HalfMode mode, double value) {
  if (mode.clamp == Clamp::unit) value = saturate(value);
  if (mode.clamp == Clamp::positive && value <= 0) value = 0;
  const FloatFormat format = formatOf(mode.type);
  return mode.flushes ? encodeFlushing(format, Rounding::nearestEven, value)
                      : encode(format, Rounding::nearestEven, value);
}

template <auto kFunction, class... Words>
u32 onElements(HalfMode mode, Words... words) {
  const auto compute = [&](auto... values) -> u32 {
    if (mode.keepsNan && (std::isnan(values) || ...)) return formatOf(mode.type).canonicalNan();
    return finish(mode, kFunction(values...));
  };
  const unsigned width = isPair(mode.type) ? 32 : 16;
  u32 result = 0;
  for (unsigned shift = 0; shift < width; shift += 16) {
    result |= compute(widenHalf(mode.type, words >> shift, mode.flushes)...) << shift;
  }
  return result;
}

template <auto kFunction, class... Inputs>
Form halfForm(double (* /*function*/)(Inputs...), Type type) {
  Form form = kRare<onElements<kFunction, std::conditional_t<true, u32, Inputs>...>>;
  form.result = type;
  form.inputs.fill(type);
  return form;
}

template <auto kFunction, Work kWork = Work::floating, u16 kOperations = 1>
void decodeHalf(Decoder& decoder, Type type) {
  decoder.accept(kWork == Work::special ? "approx" : "rn");
  const auto clamp = decoder.acceptOneOf({"sat", "relu"});
  const HalfMode mode{.type = type,
                      .flushes = decoder.accept("ftz"),
                      .clamp = clamp ? static_cast<Clamp>(*clamp + 1) : Clamp::none,
                      .keepsNan = decoder.accept("NaN")};
  const u16 operations = kOperations * ptx::sizeOf(type) / 2;
  emit(decoder, halfForm<kFunction>(kFunction, type),
       {.work = kWork, .operations = operations, .mode = packMode(mode)});
}

constexpr std::array kFamilies{
    Family{"add", decodeHalf<add>},
    Family{"sub", decodeHalf<subtract>},
    Family{"mul", decodeHalf<multiply>},
    Family{"fma", decodeHalf<multiplyAdd, Work::floating, 2>},
    Family{"neg", decodeHalf<negate>},
    Family{"abs", decodeHalf<absolute>},
    Family{"min", decodeHalf<extremum<double, false>>},
    Family{"max", decodeHalf<extremum<double, true>>},
    Family{"ex2", decodeHalf<powerOfTwo, Work::special>},
    Family{"tanh", decodeHalf<hyperbolicTangent, Work::special>},
};

}  // namespace

std::span<const Family> halfFamilies() { return kFamilies; }

}  // namespace gpulab::isa
