#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/ptx/lexer.h"

namespace gpulab::ptx {

// The bytes that the .b8 to .b64 lines of a .section stand for. A symbol counts as 0 in them, so
// that only what is added to it remains.
class Section {
 public:
  // The text must outlive this. Throws ParseError.
  explicit Section(std::string_view text);

  std::string_view bytes() const { return bytes_; }
  // The symbol whose address starts at this place in bytes(), or "".
  std::string_view symbolAt(const char* place) const;

 private:
  struct SymbolUse {
    std::size_t offset;
    std::string_view name;
  };

  std::uint64_t parseDatum(Lexer& lexer);

  std::string bytes_;
  std::vector<SymbolUse> symbols_;
};

}  // namespace gpulab::ptx
