#pragma once

#include "emulator/engine/program/routine.h"

namespace gpulab::engine {

// Whether a thread can go from one step to the other without passing a barrier. False if either
// is not in the routine.
bool leadsWithoutBarrier(const Routine& routine, const Detail& from, const Detail& to);

}  // namespace gpulab::engine
