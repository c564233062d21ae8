#pragma once

#include "emulator/ptx/syntax.h"

namespace gpulab::engine {

// Whether `division` is one that the compiler added to unroll a loop with a variable stride, such
// as a grid-stride loop. Its result meets only constants, is masked to give the odd trips, and ends
// in comparisons.
bool countsTrips(const ptx::Function& function, const ptx::Statement& division);

}  // namespace gpulab::engine
