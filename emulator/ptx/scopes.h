#pragma once

// What each name means at a point in the text.

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emulator/ptx/type.h"

namespace gpulab::ptx {

struct Symbol {
  enum class Kind : std::uint8_t { reg, variable, function };

  Kind kind = Kind::reg;
  // Into the module's variables or functions. For a register, unique to its declaration.
  std::uint32_t index = 0;
  Type type = Type::b32;     // of a register
  std::uint32_t width = 1;   // of a vector register
  std::uint32_t number = 0;  // 7 for %r7 when %r<N> declared it
};

// Names must outlive this.
class Scopes {
 public:
  void open() { starts_.push_back(declared_.size()); }
  void close();

  // With a count, declares name0 up to name(count - 1). False if this scope has the name already.
  bool declare(std::string_view name, Symbol symbol, std::optional<std::uint32_t> count = {});
  std::optional<Symbol> find(std::string_view name) const;

 private:
  struct Entry {
    Symbol symbol;
    std::size_t depth;
    std::uint32_t count;
  };
  using Shadows = std::vector<Entry>;  // the innermost is last

  std::unordered_map<std::string_view, Shadows> names_;
  std::unordered_map<std::string_view, Shadows> prefixes_;
  std::vector<Shadows*> declared_;
  std::vector<std::size_t> starts_;  // where each open scope starts in declared_
};

}  // namespace gpulab::ptx
