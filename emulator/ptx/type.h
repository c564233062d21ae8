#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gpulab::ptx {

// clang-format off
enum class Type : std::uint8_t {
  pred,
  b1, b8, b16, b32, b64, b128,
  u4, u8, u16, u32, u64,
  s4, s8, s16, s32, s64,
  f16, f16x2, bf16, bf16x2, tf32, f32, f64,
};
// clang-format on

enum class Space : std::uint8_t { generic, param, local, shared, constant, global };

// Names are spelled as in PTX, without the dot: "u32", "const", "shared::cta".
std::optional<Type> parseType(std::string_view name);
std::optional<Space> parseSpace(std::string_view name);
std::string_view nameOf(Type type);
std::string_view nameOf(Space space);

// In bytes; 1 for a predicate and for the types smaller than a byte.
unsigned sizeOf(Type type);
bool isSigned(Type type);
bool isFloat(Type type);

}  // namespace gpulab::ptx
