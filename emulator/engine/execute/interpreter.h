#pragma once

#include "emulator/engine/execute/warp.h"

namespace gpulab::engine {

// Runs a warp until it ends, waits, spins or has used up its turn. True if it is spinning.
bool runWarp(Warp& warp);

}  // namespace gpulab::engine
