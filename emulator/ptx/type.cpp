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

// In the order of Space. PTX has no name for the first.
constexpr auto kSpaces =
    std::to_array<std::string_view>({"generic", "param", "local", "shared", "const", "global"});

}  // namespace

std::optional<Type> parseType(std::string_view name) {
  const auto* row = std::ranges::find(kTypes, name, &TypeRow::name);
  if (row == kTypes.end()) return std::nullopt;
  return static_cast<Type>(row - kTypes.begin());
}

std::optional<Space> parseSpace(std::string_view name) {
  if (name == "shared::cta") return Space::shared;
  if (name == "param::entry" || name == "param::func") return Space::param;
  const auto* row = std::find(kSpaces.begin() + 1, kSpaces.end(), name);
  if (row == kSpaces.end()) return std::nullopt;
  return static_cast<Space>(row - kSpaces.begin());
}

std::string_view nameOf(Type type) { return kTypes[std::to_underlying(type)].name; }
std::string_view nameOf(Space space) { return kSpaces[std::to_underlying(space)]; }
unsigned sizeOf(Type type) { return kTypes[std::to_underlying(type)].size; }
bool isSigned(Type type) { return type >= Type::s4 && type <= Type::s64; }
bool isFloat(Type type) { return type >= Type::f16; }

}  // namespace gpulab::ptx
