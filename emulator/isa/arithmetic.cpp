// Finds the family that a statement belongs to.

#include <algorithm>

#include "emulator/isa/form.h"

namespace gpulab::isa {
namespace {

const Family* findFamily(std::string_view opcode,
                         std::initializer_list<std::span<const Family>> tables) {
  for (const auto table : tables) {
    const auto family = std::ranges::find(table, opcode, &Family::opcode);
    if (family != table.end()) return &*family;
  }
  return nullptr;
}

std::span<const Family> familiesOf(Type type) {
  if (isHalf(type)) return halfFamilies();
  return ptx::isFloat(type) ? floatFamilies() : integerFamilies();
}

}  // namespace

bool decodeArithmetic(Decoder& decoder) {
  const std::string_view opcode = decoder.opcode();
  const Family* family = findFamily(
      opcode, {bitFamilies(), comparisonFamilies(), conversionFamilies(), videoFamilies()});
  if (!family && !findFamily(opcode, {integerFamilies(), floatFamilies()})) return false;

  const Type type = decoder.type();
  if (!family) family = findFamily(opcode, {familiesOf(type)});
  if (!family) rejectType(type);
  family->decode(decoder, type);
  return true;
}

}  // namespace gpulab::isa
