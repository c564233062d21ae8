#pragma once

// What strong accesses do besides moving bytes: they pass on ordering, and they may be polls.

#include "emulator/engine/memory/request.h"

namespace gpulab::engine {

// Removes and returns the lane of an atomic that is served next.
inline unsigned takeTurn(LaneMask& left, bool reversed) {
  const unsigned lane = reversed ? std::bit_width(left) - 1 : std::countr_zero(left);
  left ^= 1U << lane;
  return lane;
}

// Each comes after the part's bytes have moved.
void afterStrongLoad(const Request& request);
void afterStrongStore(const Request& request);
// `wrote` leaves out failed compare-and-swaps.
void afterAtomic(const Request& request, LaneMask wrote, bool changedMemory);

}  // namespace gpulab::engine
