#include "emulator/tensor/fragment.h"

#include <algorithm>
#include <array>

#include "support/format.h"

namespace gpulab::tensor {
namespace {

using enum Instructions;

// clang-format off
constexpr auto kShapes = std::to_array<Shape>({
    {wmma, 64, 8, 8, 4},
    {wmma, 32, 16, 16, 8},
    {wmma, 16, 16, 16, 16}, {wmma, 16, 32, 8, 16}, {wmma, 16, 8, 32, 16},
    {wmma, 8, 16, 16, 16},  {wmma, 8, 32, 8, 16},  {wmma, 8, 8, 32, 16},
    {wmma, 4, 8, 8, 32},
    {wmma, 1, 8, 8, 128},

    {mma, 64, 8, 8, 4},
    {mma, 32, 16, 8, 4}, {mma, 32, 16, 8, 8},
    {mma, 16, 8, 8, 4},  {mma, 16, 16, 8, 8},  {mma, 16, 16, 8, 16},
    {mma, 8, 8, 8, 16},  {mma, 8, 16, 8, 16},  {mma, 8, 16, 8, 32},
    {mma, 4, 8, 8, 32},  {mma, 4, 16, 8, 32},  {mma, 4, 16, 8, 64},
    {mma, 1, 8, 8, 128}, {mma, 1, 16, 8, 128}, {mma, 1, 16, 8, 256},

    {sparseMma, 32, 16, 8, 8},  {sparseMma, 32, 16, 8, 16},
    {sparseMma, 16, 16, 8, 16}, {sparseMma, 16, 16, 8, 32},
    {sparseMma, 8, 16, 8, 32},  {sparseMma, 8, 16, 8, 64},
    {sparseMma, 4, 16, 8, 64},  {sparseMma, 4, 16, 8, 128},
});
// clang-format on

std::span<const ptx::Operand> listOf(const Decoder& decoder, std::size_t operand, unsigned count) {
  const auto items = elementsOf(decoder.operand(operand));
  if (items.size() != count) throw Unsupported(formatted("expected a list of {} registers", count));
  return items;
}

}  // namespace

const Shape& shapeAt(unsigned number) { return kShapes[number]; }

unsigned takeShape(Decoder& decoder, Instructions instructions, unsigned bits) {
  const auto* found = std::ranges::find_if(kShapes, [&](const Shape& shape) {
    return shape.instructions == instructions && (bits == 0 || shape.bits == bits) &&
           decoder.accept(formatted("m{}n{}k{}", shape.m, shape.n, shape.k));
  });
  if (found == kShapes.end()) throw Unsupported("no such shape for these types");
  return found - kShapes.begin();
}

unsigned bitsOf(Type type) {
  if (type == Type::b1) return 1;
  return type == Type::s4 || type == Type::u4 ? 4 : 8 * ptx::sizeOf(type);
}

// The hardware multiplies 16 rows by 8 columns. It does m8n32 as the transpose of m32n8.
Fragment::Fragment(const Shape& shape, Matrix matrix, unsigned elementBits)
    : bits(elementBits), run(matrix == Matrix::accumulator ? 2 : std::max(1U, 32 / bits)) {
  const bool swapped = shape.n > shape.m;
  flipped = matrix == Matrix::b || (matrix == Matrix::accumulator && swapped);
  rows = flipped ? shape.n : shape.m;
  columns = matrix == Matrix::accumulator ? std::min(shape.m, shape.n) : shape.k;
  if (matrix == Matrix::a && shape.instructions == sparseMma) columns /= 2;
  bandRows = matrix == Matrix::b && !swapped ? 8 : std::min(rows, 16U);
}

unsigned listedRegisters(const Shape& shape, Matrix matrix, Type type) {
  if (shape.instructions == wmma && matrix != Matrix::accumulator && type == Type::f16) return 8;
  return Fragment(shape, matrix, bitsOf(type)).registers();
}

Type registerTypeOf(Type element) {
  return element == Type::f32 || element == Type::f64 ? element : Type::b32;
}

std::vector<Value> inputsOf(Decoder& decoder, std::size_t operand, Type type, unsigned count) {
  std::vector<Value> values;
  for (const ptx::Operand& item : listOf(decoder, operand, count)) {
    values.push_back(decoder.input(item, registerTypeOf(type)));
  }
  return values;
}

std::vector<Value> outputsOf(Decoder& decoder, std::size_t operand, Type type, unsigned count) {
  std::vector<Value> values;
  for (const ptx::Operand& item : listOf(decoder, operand, count)) {
    values.push_back(decoder.output(item, registerTypeOf(type)));
  }
  return values;
}

}  // namespace gpulab::tensor
