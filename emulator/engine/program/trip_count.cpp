#include "emulator/engine/program/trip_count.h"

#include <algorithm>
#include <ranges>

namespace gpulab::engine {
namespace {

using Kind = ptx::Operand::Kind;

bool mentions(const ptx::Operand& operand, std::uint32_t reg) {
  if (operand.kind == Kind::reg) return operand.index == reg;
  return std::ranges::any_of(operand.items, [&](const auto& item) { return mentions(item, reg); });
}

// A first operand is written, unless it is an address.
auto inputsOf(const ptx::Statement& statement) {
  const bool writes = !statement.operands.empty() && statement.operands[0].kind != Kind::address;
  return statement.operands | std::views::drop(writes ? 1 : 0);
}

bool keepsCount(const ptx::Statement& statement) {
  constexpr auto kOpcodes =
      std::to_array<std::string_view>({"mov", "cvt", "add", "sub", "neg", "and"});
  return std::ranges::contains(kOpcodes, statement.opcode) &&
         statement.operands[0].kind == Kind::reg;
}

}  // namespace

bool countsTrips(const ptx::Function& function, const ptx::Statement& division) {
  if (division.opcode != "div" || division.operands[0].kind != Kind::reg) return false;
  std::vector<std::uint32_t> counts{division.operands[0].index};
  std::vector<const ptx::Statement*> uses;
  for (std::size_t next = 0; next < counts.size(); ++next) {
    const auto isCount = [reg = counts[next]](const ptx::Operand& input) {
      return mentions(input, reg);
    };
    for (const ptx::Statement& statement : function.body) {
      if (std::ranges::none_of(inputsOf(statement), isCount)) continue;
      uses.push_back(&statement);
      if (statement.opcode == "setp") continue;
      if (!keepsCount(statement)) return false;
      const std::uint32_t result = statement.operands[0].index;
      if (!std::ranges::contains(counts, result)) counts.push_back(result);
    }
  }
  const auto isForeign = [&](const ptx::Operand& input) {
    return input.kind == Kind::reg ? !std::ranges::contains(counts, input.index)
                                   : input.kind != Kind::integer;
  };
  return std::ranges::contains(uses, "and", &ptx::Statement::opcode) &&
         std::ranges::none_of(
             uses, [&](const auto* use) { return std::ranges::any_of(inputsOf(*use), isForeign); });
}

}  // namespace gpulab::engine
