#include "emulator/engine/program/prepared_kernel.h"

#include <algorithm>
#include <limits>
#include <set>
#include <stdexcept>

#include "emulator/engine/memory/address_space.h"

namespace gpulab::engine {
namespace {

using OperandKind = ptx::Operand::Kind;

const ArrayInfo kReservedShared{.name = "reserved shared memory", .size = kReservedSharedPerBlock};

bool ordersFinely(const ptx::Statement& statement) {
  const std::string& opcode = statement.opcode;
  if (opcode == "bar" || opcode == "barrier") {
    if (!statement.has("warp")) return statement.operands.size() != (statement.has("red") ? 3 : 1);
    return statement.operands.empty() || statement.operands[0].kind != OperandKind::integer ||
           static_cast<LaneMask>(statement.operands[0].value) != kAllLanes;
  }
  return opcode == "membar" || opcode == "fence" || opcode == "mbarrier" || statement.has("cas") ||
         statement.has("release") || statement.has("acq_rel");
}

template <class Visit>
void forEachOperand(const std::vector<ptx::Operand>& operands, Visit& visit) {
  for (const ptx::Operand& operand : operands) {
    visit(operand);
    forEachOperand(operand.items, visit);
  }
}

}  // namespace

PreparedKernel::PreparedKernel(LoadedFunction& entry, const Modules& modules, GlobalMemory& memory)
    : function(entry), sharedArrayAtSlot(kSharedSlots) {
  const ptx::Function& syntax = *entry.syntax;
  name = functionName(syntax.name);
  parameters = layOutParameters(entry);
  parameterBytes = parameters.empty() ? 0 : parameters.back().offset + parameters.back().size;
  if (const auto bound = syntax.maxThreads ? syntax.maxThreads : syntax.requiredThreads) {
    const auto [x, y, z] = *bound;
    maxThreadsPerBlock = std::min<std::uint64_t>(Dim3{x, y, z}.count(), kMaxThreadsPerBlock);
  }
  parameterRegion = memory.allocateInternal("the kernel's parameters", parameterBytes,
                                            Allocation::Kind::constant);
  entry.parameterAddress = parameterRegion->address;

  std::set<const LoadedFunction*> seen;
  for (std::vector<LoadedFunction*> pending{&entry}; !pending.empty();) {
    LoadedFunction* reached = modules.definitionOf(*pending.back());
    pending.pop_back();
    if (reached != nullptr && seen.insert(reached).second) survey(*reached, modules, pending);
  }
  pointerUses = seen.size() == 1 ? findPointerUses(entry, parameters) : PointerUses::unknown();
}

void PreparedKernel::survey(LoadedFunction& reached, const Modules& modules,
                            std::vector<LoadedFunction*>& pending) {
  LoadedModule& module = *reached.module;
  std::set<std::uint32_t> variables;
  const auto note = [&](const ptx::Operand& operand) {
    if (operand.kind == OperandKind::function) pending.push_back(&module.functions[operand.index]);
    if (operand.kind == OperandKind::variable) variables.insert(operand.index);
    if (operand.kind == OperandKind::special && operand.name.starts_with("%reserved_smem")) {
      addSharedArray(kReservedShared, addressOfSlot(kReservedSharedSlot));
    }
  };
  bool callsIndirectly = false;
  for (const ptx::Statement& statement : reached.syntax->body) {
    synchronizesFinely |= ordersFinely(statement);
    callsIndirectly |=
        statement.opcode == "call" &&
        !std::ranges::contains(statement.operands, OperandKind::function, &ptx::Operand::kind);
    forEachOperand(statement.operands, note);
  }
  if (callsIndirectly) {
    for (LoadedFunction& candidate : module.functions) {
      if (!candidate.syntax->isKernel) pending.push_back(&candidate);
    }
  }

  for (const std::uint32_t index : variables) {
    const LoadedVariable* variable = modules.definitionOf(module.variables[index]);
    if (variable == nullptr) continue;
    if (variable->syntax->space == ptx::Space::local && &reached == &function)
      localBytes += variable->info.size;
    if (variable->syntax->space != ptx::Space::shared) continue;
    if (variable->syntax->external) dynamicShared.name = variable->info.name;
    addSharedArray(variable->syntax->external ? dynamicShared : variable->info, variable->address);
  }
}

void PreparedKernel::addSharedArray(const ArrayInfo& info, Address address) {
  std::uint16_t& entry = sharedArrayAtSlot[slotOfAddress(address)];
  if (entry != 0) return;
  sharedArrays.push_back({&info, address});
  entry = sharedArrays.size();
  if (&info != &kReservedShared) staticSharedBytes += std::min(info.size, kArraySlotSize);
}

SiteUse& PreparedKernel::useOf(const Site& site, const Place* place) {
  SiteUse*& use = useIndex_[{&site, place}];
  if (use != nullptr) return *use;
  if (uses.size() > std::numeric_limits<std::uint16_t>::max()) {
    throw isa::Unsupported("a kernel with more than 65,536 loads, stores and atomics in its code");
  }
  use = &uses.emplace_back(&site, this, place, &lineOf(place),
                           static_cast<std::uint16_t>(uses.size()));
  return *use;
}

LineTally& PreparedKernel::lineOf(const Place* place) {
  LineTally*& line = lineIndex_[place];
  if (line == nullptr) {
    line = &lines[{place->location.file, place->location.line}];
    line->profile.kernel = name;
    line->profile.location = {place->location.file, place->location.line};
  }
  return *line;
}

}  // namespace gpulab::engine
