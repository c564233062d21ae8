#include "emulator/isa/decoder.h"

#include <algorithm>
#include <functional>

namespace gpulab::isa {
namespace {

// Uses up the first unused modifier that `parse` understands.
template <class Parse>
auto takeModifier(const ptx::Statement& statement, std::vector<bool>& used, Parse parse) {
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) continue;
    if (const auto parsed = parse(statement.modifiers[i])) {
      used[i] = true;
      return parsed;
    }
  }
  return decltype(parse("")){};
}

}  // namespace

Decoder::Decoder(const ptx::Statement& statement)
    : statement_(statement), used_(statement.modifiers.size()) {}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operandCount()) throw Unsupported("too few operands");
  return statement_.operands[index];
}

bool Decoder::accept(std::string_view modifier) { return acceptOneOf({modifier}).has_value(); }

std::optional<unsigned> Decoder::acceptOneOf(std::initializer_list<std::string_view> choices) {
  return takeModifier(statement_, used_, [&](std::string_view name) -> std::optional<unsigned> {
    const auto* choice = std::ranges::find(choices, name);
    if (choice == choices.end()) return std::nullopt;
    return choice - choices.begin();
  });
}

std::optional<ptx::Type> Decoder::acceptType() {
  return takeModifier(statement_, used_, ptx::parseType);
}

ptx::Type Decoder::type() {
  const auto type = acceptType();
  if (!type) throw Unsupported("unknown type");
  return *type;
}

ptx::Space Decoder::space() {
  return takeModifier(statement_, used_, ptx::parseSpace).value_or(ptx::Space::generic);
}

bool Decoder::usedAllModifiers() const { return std::ranges::all_of(used_, std::identity{}); }

std::span<const ptx::Operand> elementsOf(const ptx::Operand& operand) {
  if (operand.kind == ptx::Operand::Kind::list) return operand.items;
  return {&operand, 1};
}

}  // namespace gpulab::isa
