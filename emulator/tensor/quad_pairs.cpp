// The f16 m8n8k4 comes from the first tensor cores. Later GPUs, and so this, do it in plain f32.

#include <array>
#include <cmath>

#include "emulator/isa/float_format.h"
#include "emulator/tensor/product.h"

namespace gpulab::tensor {
namespace {

constexpr unsigned kProducts = 4;
constexpr unsigned kSide = 8;
constexpr unsigned kTerms = 4;

// Lanes 0 to 3 and 16 to 19 make the first product, 4 to 7 and 20 to 23 the second, and so on.
unsigned productOf(unsigned lane) { return lane / 4 % kProducts; }
unsigned halfOf(unsigned lane) { return lane / 16 * 4; }

// A's (row, term), or B's (column, term).
Position inFactor(unsigned lane, unsigned element, bool termsApart) {
  if (termsApart) return {halfOf(lane) + element, lane % 4};
  return {halfOf(lane) + lane % 4, element};
}

Position inAccumulator(unsigned lane, unsigned element, bool half) {
  if (half) return {halfOf(lane) + lane % 4, element};
  return {halfOf(lane) + (lane & 1) + (element & 2), (lane & 2) + (element & 5)};
}

using Row = std::array<float, kSide>;
using Matrices = std::array<std::array<Row, kSide>, kProducts>;

Matrices read(Registers registers, const Slot* slots, unsigned elements, Type type,
              const auto& positionOf) {
  const bool half = type == Type::f16;
  Matrices matrices{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (unsigned element = 0; element < elements; ++element) {
      const u32 word = registers.lanes<u32>(slots[half ? element / 2 : element])[lane];
      const auto [row, column] = positionOf(lane, element);
      matrices[productOf(lane)][row][column] =
          half ? widenFloat16(word >> 16 * (element % 2)) : fromLane<float>(word);
    }
  }
  return matrices;
}

// The order of the additions depends on the result's type.
u32 resultOf(const Row& a, const Row& b, float c, bool half) {
  if (half) {
    const float sum = c + std::fma(a[1], b[1], a[0] * b[0]) + std::fma(a[3], b[3], a[2] * b[2]);
    return narrowToFloat16(sum);
  }
  float sum = 0;
  for (unsigned k = 0; k < kTerms; ++k) sum = std::fma(a[k], b[k], sum);
  return toLane(canonical(c + sum));
}

}  // namespace

void multiplyInQuadPairs(const Instruction& instruction, Registers registers, LaneMask active) {
  const auto product = std::bit_cast<Product>(instruction.mode);
  const Slot* outputs = instruction.allOperands;
  const Slot* inputs = outputs + (product.halfD ? kSide / 2 : kSide);
  const Matrices a =
      read(registers, inputs, kTerms, Type::f16, [&](unsigned lane, unsigned element) {
        return inFactor(lane, element, product.columnMajorA);
      });
  const Matrices b = read(
      registers, inputs + 2, kTerms, Type::f16,
      [&](unsigned lane, unsigned element) { return inFactor(lane, element, product.rowMajorB); });
  const Matrices c = read(
      registers, inputs + 4, kSide, product.halfC ? Type::f16 : Type::f32,
      [&](unsigned lane, unsigned element) { return inAccumulator(lane, element, product.halfC); });

  for (const unsigned lane : EachLane(active)) {
    const auto result = [&](unsigned element) {
      const unsigned which = productOf(lane);
      const auto [row, column] = inAccumulator(lane, element, product.halfD);
      return resultOf(a[which][row], b[which][column], c[which][row][column], product.halfD);
    };
    for (unsigned word = 0; outputs + word != inputs; ++word) {
      writeLane(registers, outputs[word], lane,
                product.halfD ? result(2 * word) | result(2 * word + 1) << 16 : result(word));
    }
  }
}

}  // namespace gpulab::tensor
