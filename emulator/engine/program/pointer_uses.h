#pragma once

// What a kernel's code can do through each of its pointers. An array that it can only read, or
// only update atomically, cannot race, and then needs no history.

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/engine/program/modules.h"

namespace gpulab::engine {

struct PointerUses {
  static PointerUses unknown();

  // Every kind of access that a launch with these parameters may make to the region.
  AccessKinds of(const Region& region, std::span<const std::byte> parameters,
                 const GlobalMemory& memory) const;

  struct Root {
    Address symbol = 0;  // or 0 for the pointer at `parameterOffset`
    std::uint64_t parameterOffset = 0;
    AccessKinds kinds = 0;
  };
  std::vector<Root> roots;
  AccessKinds anywhere = 0;  // through pointers that cannot be traced
};

// For a kernel that calls no function.
PointerUses findPointerUses(const LoadedFunction& kernel,
                            std::span<const Kernel::Parameter> parameters);

}  // namespace gpulab::engine
