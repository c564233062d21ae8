#pragma once

// Carries undefined bits through instructions. Only a frame that has some runs this way.

#include "emulator/engine/checks/undefined/origins.h"
#include "emulator/engine/execute/frame.h"

namespace gpulab::engine {

void noteUndefinedUse(const Frame& frame, OriginId origin, Use use, const Place* place);

inline void requireDefined(Frame& frame, Slot slot, LaneMask lanes, Use use, const Place* place) {
  const Taint taint = frame.undefined.at(slot, lanes);
  if (taint.lanes == 0) [[likely]]
    return;
  noteUndefinedUse(frame, taint.origin, use, place);
  frame.undefined.define(slot, taint.lanes);
}

// Runs a step, without its guard.
void runTracking(Frame& frame, const Step& step, LaneMask active);
// Runs the steps from `step` on, and checks the run's guard.
void finishRunTracking(Frame& frame, const Run& run, const Step* step, LaneMask active);

}  // namespace gpulab::engine
