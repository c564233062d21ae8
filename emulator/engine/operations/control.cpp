// Branches, calls, returns and traps.

#include <bit>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/execute/calls.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/operations/operations.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

using OperandKind = ptx::Operand::Kind;

std::vector<std::uint32_t> labelsOf(const ptx::Operand& operand) {
  std::vector<std::uint32_t> labels;
  for (const ptx::Operand& label : isa::elementsOf(operand)) {
    if (label.kind != OperandKind::label) throw isa::Unsupported("");
    labels.push_back(label.index);
  }
  if (labels.empty()) throw isa::Unsupported("");
  return labels;
}

void decodeCall(StatementDecoder& decoder) {
  Lowering& lowering = decoder.lowering;
  const auto listAt = [&](std::size_t index) {
    const bool present =
        index < decoder.operandCount() && decoder.operand(index).kind == OperandKind::list;
    return present ? std::span(decoder.operand(index).items) : std::span<const ptx::Operand>();
  };
  const std::size_t targetIndex = decoder.operand(0).kind == OperandKind::list ? 1 : 0;
  const ptx::Operand& target = decoder.operand(targetIndex);
  const auto results = listAt(0);
  const auto arguments = listAt(targetIndex + 1);

  auto detail = std::make_shared<Call>();
  if (target.kind == OperandKind::function) {
    LoadedFunction& declared = lowering.function.module->functions[target.index];
    detail->callee = lowering.device.modules.definitionOf(declared);
    if (detail->callee == nullptr &&
        emitBuiltin(decoder, declared.syntax->name, results, arguments))
      return;
    if (detail->callee == nullptr || detail->callee->syntax->isKernel) {
      throw isa::Unsupported(
          formatted("the device function `{}`", functionName(declared.syntax->name)));
    }
  }
  Operation control{.outputs = lowering.valuesOf(results), .inputs = lowering.valuesOf(arguments)};
  if (detail->callee == nullptr) control.inputs.push_back(decoder.input(target, Type::u64));
  control.detail = std::move(detail);
  decoder.endBlock(Exit::call, std::move(control));
}

void trap(const isa::Instruction& instruction, isa::Registers registers, LaneMask active) {
  const Frame& frame = frameOf(registers);
  const Warp& warp = frame.warp();
  const Place* place = frame.ownPlace(stepOf(instruction).info->place);
  const std::string thread = describeLane(warp, std::countr_zero(active));
  warp.grid->abort(
      Fault::trap,
      {.kind = Finding::Kind::launch,
       .message = formatted("kernel `{}` stops at a trap", warp.grid->kernel.name),
       .detail = formatted("In {}, {} executes `trap`, which ends the launch.",
                           describeBlock(*warp.grid, warp.firstThread), thread),
       .hint = "a library traps when it is misused (`grid.sync()` needs a cooperative launch), and "
               "the compiler where a function can end without returning its value",
       .locations = {place->labelled("reached by " + thread)}},
      place);
}

}  // namespace

bool decodeControl(StatementDecoder& decoder) {
  const std::string_view opcode = decoder.opcode();
  const ptx::Function& function = decoder.lowering.syntax;
  if (opcode == "bra") {
    decoder.cost().branches += decoder.statement.guard ? 1 : 0;
    decoder.endBlock(Exit::jump, {}, labelsOf(decoder.operand(0)));
  } else if (opcode == "brx" && decoder.accept("idx")) {
    ++decoder.cost().branches;
    decoder.endBlock(Exit::jumpTable, {.inputs = {decoder.input(0, Type::u32)}},
                     labelsOf(decoder.operand(1)));
  } else if (opcode == "call") {
    decodeCall(decoder);
  } else if (opcode == "ret" && !function.isKernel) {
    decoder.endBlock(Exit::leave, {.inputs = decoder.lowering.valuesOf(function.results)});
  } else if (opcode == "ret" || opcode == "exit") {
    decoder.endBlock(Exit::stop, {});
  } else if (opcode == "trap" || opcode == "brkpt") {
    decoder.append({.handler = trap});
    decoder.endBlock(Exit::stop, {});
  } else {
    return opcode == "pmevent";
  }
  decoder.accept("uni");
  return true;
}

}  // namespace gpulab::engine
