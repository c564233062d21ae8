#pragma once

// Where shared and local arrays lie. Each has a slot of addresses to itself, far larger than it
// can be, so that an overrun never lands in a neighbour.

#include <cstdint>

#include "emulator/engine/hardware.h"

namespace gpulab::engine {

// A generic address is a shared or local one plus its window.
inline constexpr Address kWindowSize = Address{1} << 40;
inline constexpr Address kSharedWindow = 8 * kWindowSize;
inline constexpr Address kLocalWindow = 9 * kWindowSize;
inline constexpr Address kFunctionWindow = 10 * kWindowSize;

constexpr bool inWindow(Address address, Address window) { return address - window < kWindowSize; }

inline constexpr Address kArraySlotSize = 1 << 20;
inline constexpr unsigned kSharedSlots = 4096;  // shared addresses have 32 bits
inline constexpr unsigned kDynamicSharedSlot = 1;
inline constexpr unsigned kReservedSharedSlot = 2;  // cooperative groups keep their state here
inline constexpr unsigned kFirstStaticSharedSlot = 3;

constexpr Address addressOfSlot(std::uint64_t slot) { return slot * kArraySlotSize; }

// The quarter of a slot below an array counts as its own, for negative indices.
constexpr std::uint64_t slotOfAddress(Address address) {
  return (address + kArraySlotSize / 4) / kArraySlotSize;
}

}  // namespace gpulab::engine
