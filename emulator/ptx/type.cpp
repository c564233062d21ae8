#include "emulator/ptx/type.h"

#include <algorithm>
#include <array>
#include <utility>

namespace gpulab::ptx {
namespace {

struct TypeRow {
  std::string_view name;
  unsigned size;
};

// In the order of Type.
constexpr auto kTypes = std::to_array<TypeRow>({
    {"pred", 1},  {"b1", 1},   {"b8", 1},     {"b16", 2},  {"b32", 4}, {"b64", 8},
    {"b128", 16}, {"u4", 1},   {"u8", 1},     {"u16", 2},  {"u32", 4}, {"u64", 8},
    {"s4", 1},    {"s8", 1},   {"s16", 2},    {"s32", 4},  {"s64", 8}, {"f16", 2},
    {"f16x2", 4}, {"bf16", 2}, {"bf16x2", 4}, {"tf32", 4}, {"f32", 4}, {"f64", 8},
});

}  // namespace

std::optional<Type> parseType(std::string_view name) {
  const auto* row = std::ranges::find(kTypes, name, &TypeRow::name);
  if (row == kTypes.end()) return std::nullopt;
  return static_cast<Type>(row - kTypes.begin());
}

std::optional<Space> parseSpace(std::string_view name) {
  if (name == "global") return Space::global;
  if (name == "shared" || name == "shared::cta") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "const") return Space::constant;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::param;
  return std::nullopt;
}

std::string_view nameOf(Type type) { return kTypes[std::to_underlying(type)].name; }
unsigned sizeOf(Type type) { return kTypes[std::to_underlying(type)].size; }
bool isSigned(Type type) { return type >= Type::s4 && type <= Type::s64; }
bool isFloat(Type type) { return type >= Type::f16; }

}  // namespace gpulab::ptx
