#pragma once

#include "emulator/engine/execute/warp.h"
#include "emulator/engine/program/modules.h"

namespace gpulab::engine {

struct Device;

// Operands: the results, the arguments and, with no `callee`, the function's address.
struct Call : Detail {
  LoadedFunction* callee = nullptr;
};

Routine& routineOf(Device& device, LoadedFunction& function);

void call(Warp& warp, Frame& frame, const Run& run, LaneMask lanes);
void returnFrom(Warp& warp, Frame& frame, const Run& run, LaneMask lanes);

}  // namespace gpulab::engine
