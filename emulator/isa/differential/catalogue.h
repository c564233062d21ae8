#pragma once

// The forms of forms.txt, which explains its own notation.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/ptx/type.h"

namespace gpulab::isa::differential {

struct Register {
  char role = 'd';
  ptx::Type type = ptx::Type::b32;

  std::string name() const;
  bool isInput() const;
  bool operator==(const Register&) const = default;
};

struct Bound {
  std::uint64_t ulps = 0;
  double absolute = 0;
};

struct TestForm {
  std::string text;  // PTX, less the last semicolon
  std::vector<Register> registers;
  std::optional<Bound> bound;  // of an approximate form
};

std::vector<TestForm> parseCatalogue(std::string_view text);

}  // namespace gpulab::isa::differential
