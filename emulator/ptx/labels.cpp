#include "emulator/ptx/labels.h"

#include <utility>

namespace gpulab::ptx {

void Labels::close() {
  const Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  for (const std::uint32_t index : closed.unbound) {
    Use& use = uses_[index];
    if (const auto found = closed.meanings.find(use.name.text); found != closed.meanings.end()) {
      use.meaning = found->second;
    } else if (scopes_.empty()) {
      failAt(use.name.line, formatted("'{:.200}' is not declared", use.name.text));
    } else {
      scopes_.back().unbound.push_back(index);
    }
  }
}

void Labels::defineStatement(std::string_view name, std::size_t statement) {
  define(name, {.kind = Operand::Kind::label, .index = static_cast<std::uint32_t>(statement)});
}

void Labels::defineTable(std::string_view name, std::vector<Operand> uses) {
  define(name, {.kind = Operand::Kind::list, .items = std::move(uses)});
}

void Labels::define(std::string_view name, Operand meaning) {
  if (!scopes_.back().meanings.emplace(name, meanings_.size()).second) {
    context_.failOn(name, "is declared twice");
  }
  meanings_.push_back(std::move(meaning));
}

Operand Labels::use(const Token& name) {
  const auto index = static_cast<std::uint32_t>(uses_.size());
  uses_.push_back({name});
  scopes_.back().unbound.push_back(index);
  return {.kind = Operand::Kind::label, .index = index};
}

const Operand& Labels::meaningOf(const Operand& placeholder) const {
  return meanings_[uses_[placeholder.index].meaning];
}

void Labels::resolve(Function& function) {
  for (Operand& table : meanings_) {
    for (Operand& row : table.items) {
      if (meaningOf(row).kind != Operand::Kind::label) {
        failAt(uses_[row.index].name.line, "a jump table may only list labels of statements");
      }
      row.index = meaningOf(row).index;
    }
  }
  forEachLeaf(function, [&](Operand& operand) {
    if (operand.kind != Operand::Kind::label) return;
    context_.expand(meaningOf(operand).items.size());
    operand = meaningOf(operand);
  });
}

}  // namespace gpulab::ptx
