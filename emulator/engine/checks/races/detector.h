#pragma once

#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/request.h"

namespace gpulab::engine {

// Checks the request against its region's cells, and adds it to them.
void checkAgainstCells(const Request& request);

// Comes before a store's bytes are written.
inline void detectRaces(const Request& request) {
  AccessHistory& history = request.region->history;
  if (history.usesCells || !history.log.admit(request)) checkAgainstCells(request);
}

// For when all the block's threads have met. `ahead` is what they may do before they next meet.
inline void forgetSharedAccesses(Block& block, AccessKinds ahead) {
  for (Region& array : block.shared) {
    array.history.reset();
    // One that was made unchecked stays so.
    if (array.definedness.tracked()) array.raceFree = raceFreeAmong(ahead);
  }
  block.sharedRecords.clear();
}

}  // namespace gpulab::engine
