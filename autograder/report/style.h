#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace gpulab {

// Colours text that is already safe to print.
struct Style {
  bool color = false;

  std::string bold(std::string_view text) const { return paint("1", text); }
  std::string faint(std::string_view text) const { return paint("2", text); }
  std::string bad(std::string_view text) const { return paint("1;31", text); }
  std::string good(std::string_view text) const { return paint("1;32", text); }
  std::string caution(std::string_view text) const { return paint("1;33", text); }
  std::string paint(std::string_view code, std::string_view text) const;
};

// Colour on a terminal, unless NO_COLOR is set.
Style styleFor(std::FILE* stream);

}  // namespace gpulab
