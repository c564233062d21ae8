#include "emulator/engine/program/pointer_uses.h"

#include <algorithm>
#include <cstring>
#include <optional>

namespace gpulab::engine {
namespace {

using OperandKind = ptx::Operand::Kind;

// A bit for each root that a value may derive from.
using Roots = std::uint64_t;
constexpr unsigned kMaxRoots = 63;
constexpr Roots kUntraced = Roots{1} << kMaxRoots;

AccessKinds globalAccessOf(const ptx::Statement& statement) {
  const std::string& opcode = statement.opcode;
  if (opcode == "cp") return only(AccessKind::read);
  for (const std::string& modifier : statement.modifiers) {
    if (ptx::parseSpace(modifier).value_or(ptx::Space::global) != ptx::Space::global) return 0;
  }
  if (opcode == "ld" || opcode == "ldu" || statement.has("load")) return only(AccessKind::read);
  if ((opcode == "atom" || opcode == "red") && !statement.has("cta"))
    return only(AccessKind::atomic);
  return opcode == "prefetch" || opcode == "prefetchu" ? 0 : kAllAccessKinds;
}

// Ignores control flow: a register derives from whatever is ever assigned to it.
class Tracer {
 public:
  Tracer(const LoadedFunction& kernel, std::span<const Kernel::Parameter> parameters)
      : kernel_(kernel), parameters_(parameters), rootsOf_(kernel.syntax->registers.size()) {}

  PointerUses trace() {
    constexpr unsigned kMaxPasses = 20;
    for (unsigned pass = 0; std::exchange(changed_, false); ++pass) {
      if (pass == kMaxPasses) return PointerUses::unknown();
      for (const ptx::Statement& statement : kernel_.syntax->body) propagate(statement);
    }
    for (const ptx::Statement& statement : kernel_.syntax->body) {
      for (const ptx::Operand& operand : statement.operands) {
        if (operand.kind == OperandKind::address)
          noteAccess(rootsIn(operand), globalAccessOf(statement));
      }
    }
    return uses_;
  }

 private:
  Roots rootFor(Address symbol, std::uint64_t parameterOffset) {
    auto root = std::ranges::find_if(uses_.roots, [&](const PointerUses::Root& known) {
      return known.symbol == symbol && known.parameterOffset == parameterOffset;
    });
    const std::size_t index = root - uses_.roots.begin();
    if (index == kMaxRoots) return kUntraced;
    if (root == uses_.roots.end()) uses_.roots.push_back({symbol, parameterOffset});
    return Roots{1} << index;
  }

  Roots rootsIn(const ptx::Operand& operand) {
    if (operand.kind == OperandKind::reg) return rootsOf_[operand.index];
    if (operand.kind == OperandKind::variable) {
      const LoadedVariable& variable = kernel_.module->variables[operand.index];
      if (variable.syntax->space != ptx::Space::global) return 0;
      return variable.region != nullptr ? rootFor(variable.address, 0) : kUntraced;
    }
    Roots roots = 0;
    for (const ptx::Operand& item : operand.items) roots |= rootsIn(item);
    return roots;
  }

  Roots rootLoadedFrom(const ptx::Operand& address, std::size_t element) {
    const ptx::Operand& base = address.items.front();
    const auto& declared = kernel_.syntax->parameters;
    const auto parameter = std::ranges::find(declared, base.index, &ptx::Operand::index);
    if (base.kind != OperandKind::variable || parameter == declared.end()) return kUntraced;
    return rootFor(0, parameters_[parameter - declared.begin()].offset + base.value +
                          address.value + element * sizeof(Address));
  }

  void propagate(const ptx::Statement& statement) {
    const auto& operands = statement.operands;
    if (operands.size() < 2) return;
    const bool loads = operands[1].kind == OperandKind::address;
    const bool packs = operands[1].kind == OperandKind::list;
    Roots roots = packs ? kUntraced : 0;
    for (std::size_t i = 1; i < operands.size() && !loads; ++i) roots |= rootsIn(operands[i]);

    const auto outputs = isa::elementsOf(operands[0]);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].kind != OperandKind::reg) continue;
      if (kernel_.syntax->registers[outputs[i].index].type == ptx::Type::pred) continue;
      const bool loadsPointer =
          loads && (statement.has("u64") || statement.has("b64") || statement.has("s64"));
      const Roots added = loadsPointer ? rootLoadedFrom(operands[1], i) : roots;
      Roots& known = rootsOf_[outputs[i].index];
      changed_ |= (added & ~known) != 0;
      known |= added;
    }
  }

  void noteAccess(Roots roots, AccessKinds kinds) {
    if ((roots & kUntraced) != 0) uses_.anywhere |= kinds;
    for (std::size_t root = 0; root < uses_.roots.size(); ++root) {
      if ((roots >> root & 1) != 0) uses_.roots[root].kinds |= kinds;
    }
  }

  const LoadedFunction& kernel_;
  std::span<const Kernel::Parameter> parameters_;
  std::vector<Roots> rootsOf_;  // by register
  bool changed_ = true;
  PointerUses uses_;
};

}  // namespace

PointerUses PointerUses::unknown() { return {.anywhere = kAllAccessKinds}; }

AccessKinds PointerUses::of(const Region& region, std::span<const std::byte> parameters,
                            const GlobalMemory& memory) const {
  AccessKinds kinds = anywhere;
  for (const Root& root : roots) {
    Address pointer = root.symbol;
    if (pointer == 0 && root.parameterOffset < parameters.size() &&
        parameters.size() - root.parameterOffset >= sizeof pointer) {
      std::memcpy(&pointer, parameters.data() + root.parameterOffset, sizeof pointer);
    }
    if ((root.kinds & ~kinds) != 0 && memory.find(pointer) == &region) kinds |= root.kinds;
  }
  return kinds;
}

PointerUses findPointerUses(const LoadedFunction& kernel,
                            std::span<const Kernel::Parameter> parameters) {
  return Tracer(kernel, parameters).trace();
}

}  // namespace gpulab::engine
