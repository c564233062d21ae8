#pragma once

#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/address_space.h"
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
    // Cooperative groups order their own state by shuffles, as only NVIDIA's code may.
    const bool reserved = array.address == addressOfSlot(kReservedSharedSlot);
    array.raceFree = reserved ? kAllAccessKinds : raceFreeAmong(ahead);
  }
  block.sharedRecords.clear();
}

}  // namespace gpulab::engine
