#include "emulator/tensor/tests/operand_data.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "emulator/isa/float_format.h"

namespace gpulab::tensor {
namespace {

using isa::FloatFormat;
using isa::u64;
using ptx::Type;

int between(int low, int high, std::mt19937_64& random) {
  return low + static_cast<int>(random() % (high - low + 1));
}

// `limit` is the exponent around which tiny and huge numbers gather.
u64 randomFloat(FloatFormat format, Numbers numbers, int limit, std::mt19937_64& random) {
  const u64 bits = random() & (format.signBit() | format.canonicalNan());
  const u64 sign = bits & format.signBit();
  const auto withExponent = [&](int low, int high) {
    const u64 field = std::clamp(between(low, high, random) + format.bias(), 0, 2 * format.bias());
    return (bits & ~format.infinity()) | field << format.fractionBits;
  };
  switch (numbers) {
    case Numbers::smallIntegers:
      return sign | withExponent(0, 2) >> (format.fractionBits - 2) << (format.fractionBits - 2);
    case Numbers::nearOne:
      return withExponent(-1, 0);
    case Numbers::spread:
      return withExponent(-12, 5);
    case Numbers::tiny:
      return withExponent(-limit - 12, -limit + 1);
    case Numbers::huge:
      return withExponent(limit - 3, limit);
    case Numbers::special:
      if (random() % 32 == 0)
        return random() % 4 == 0 ? bits | format.infinity() : sign | format.infinity();
      return random() % 8 == 0 ? sign : withExponent(-2, 2);
    case Numbers::mostlyZero:
      return random() % 4 != 0 ? sign : withExponent(-format.bias() - 3, format.bias() / 2);
    default:
      return bits;
  }
}

u64 randomAccumulator(Numbers numbers, std::mt19937_64& random) {
  if (numbers == Numbers::huge) return 0x8000'0000 + between(-40'000, 40'000, random);
  if (numbers == Numbers::special) return 0x8000'0000 + between(-300, 300, random);
  return numbers == Numbers::smallIntegers ? 0 : random();
}

u64 randomMetadata(std::string_view type, std::mt19937_64& random) {
  constexpr std::array kNibbles{4, 14, 8, 9, 12, 13, 1, 2, 3, 6, 7, 11};
  const unsigned valid = type == "halves" ? 2 : type == "ordered-pairs" ? 6 : 12;
  const u64 low = kNibbles[random() % valid];
  return low | kNibbles[random() % valid] << 4;
}

// A tf32 operand is a whole f32, whose last 13 bits must be ignored.
FloatFormat storedFormat(std::string_view name) {
  return isa::formatOf(name == "tf32" ? Type::f32 : *ptx::parseType(name));
}

}  // namespace

std::string randomOperand(std::string_view type, std::string_view factorType, Numbers numbers,
                          std::size_t size, std::mt19937_64& random) {
  const auto element = ptx::parseType(type);
  const auto next = [&]() -> u64 {
    if (!element) return randomMetadata(type, random);
    if (*element == Type::s32) return randomAccumulator(numbers, random);
    if (!ptx::isFloat(*element)) return random();
    const int limit = storedFormat(factorType.empty() ? type : factorType).bias();
    return randomFloat(storedFormat(type), numbers, factorType.empty() ? limit / 2 : limit, random);
  };
  std::string bytes;
  while (bytes.size() < size) {
    u64 bits = next();
    for (unsigned i = element ? ptx::sizeOf(*element) : 1; i > 0; --i, bits >>= 8) {
      bytes += static_cast<char>(bits);
    }
  }
  return bytes;
}

}  // namespace gpulab::tensor
