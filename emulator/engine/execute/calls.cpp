#include "emulator/engine/execute/calls.h"

#include <bit>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/checks/undefined/flow.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/program/lowering.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

constexpr unsigned kMaxCallDepth = 10'000;

[[noreturn]] void abortCall(const Frame& frame, const Run& run, LaneMask lanes, Fault fault,
                            std::string_view what, std::string hint) {
  const Warp& warp = frame.warp();
  const Place* place = frame.ownPlace(run.control.info->place);
  warp.grid->abort(
      fault,
      {.kind = Finding::Kind::outOfBounds,
       .message = formatted("{} in `{}`", what, warp.grid->kernel.name),
       .hint = std::move(hint),
       .locations = {place->labelled("called by " + describeLane(warp, std::countr_zero(lanes)))}},
      place);
}

// Operands that one side lacks stay as they are: the caller of a function may ignore its result.
void pass(Frame& to, const StepInfo& receiver, Frame& from, const StepInfo& sender,
          std::size_t count, LaneMask lanes) {
  for (std::size_t i = 0; i < std::min<std::size_t>(count, receiver.outputs); ++i) {
    const Register source = from.operand(sender, sender.outputs + i);
    if (source.width != receiver.widths[i])
      throw isa::Unsupported("a call that does not match its function's prototype");
    copyRegister(to, receiver.operands[i], from, source, lanes);
  }
}

void enter(Warp& warp, Frame& frame, const Run& run, LoadedFunction& callee, LaneMask lanes) {
  if (frame.depth >= kMaxCallDepth) {
    abortCall(frame, run, lanes, Fault::trap, "stack overflow",
              "check that the recursion reaches its base case");
  }
  const StepInfo& info = *run.control.info;
  Routine& routine = routineOf(warp.grid->device, callee);
  Frame& inner = openFrame(warp, routine, lanes, &frame);
  inner.call = &run;
  inner.caller = info.place->inLibrary ? frame.caller : info.place;
  pass(inner, *routine.entry, frame, info, info.operands.size() - info.outputs, lanes);
  warp.park({&inner, 0, lanes});
}

}  // namespace

Routine& routineOf(Device& device, LoadedFunction& function) {
  if (!function.routine) function.routine = assemble(Lowering(device, function).lower());
  return *function.routine;
}

void call(Warp& warp, Frame& frame, const Run& run, LaneMask lanes) {
  if (LoadedFunction* callee = run.control.as<Call>().callee)
    return enter(warp, frame, run, *callee, lanes);

  const Slot pointer = run.control.info->operands.back();
  requireDefined(frame, pointer, lanes, Use::address, run.control.info->place);
  const Address* addresses = frame.registers.lanes<Address>(pointer);
  while (lanes != 0) {
    const Address address = addresses[std::countr_zero(lanes)];
    const LaneMask group =
        lanes & isa::lanesWhere([&](unsigned lane) { return addresses[lane] == address; });
    LoadedFunction* callee = warp.grid->device.modules.functionAt(address);
    if (callee == nullptr || callee->syntax->isKernel) {
      abortCall(
          frame, run, group, Fault::illegalAddress, "call through a pointer to no device function",
          "take function pointers, and construct objects with virtual functions, on the device");
    }
    enter(warp, frame, run, *callee, group);
    lanes &= ~group;
  }
}

void returnFrom(Warp& warp, Frame& frame, const Run& run, LaneMask lanes) {
  const StepInfo& results = *run.control.info;
  pass(*frame.parent, *frame.call->control.info, frame, results, results.operands.size(), lanes);
  warp.park({frame.parent, frame.call->next, lanes});
  leaveFrame(frame, lanes);
}

}  // namespace gpulab::engine
