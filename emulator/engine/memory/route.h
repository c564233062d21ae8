#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emulator/engine/execute/warp.h"

namespace gpulab::engine {

// What one request adds to up to four neighbouring counters.
struct Traffic {
  void book() const {
    const auto added = amounts;
    for (std::size_t i = 0; i < added.size(); ++i) counters[i] += added[i];
  }

  std::uint64_t* counters = nullptr;
  std::array<std::uint64_t, 4> amounts{};
};

// How a site's last request went. The next is nearly always the same but for its place in the
// array, and then needs nothing worked out again.
struct Route {
  bool isOpenTo(const Frame& frame, LaneMask active) const {
    return block == frame.warp().block->identity && caller == frame.caller &&
           shapeVersion == shape->version && shape->lanes == active && !frame.undefined.any();
  }

  // For an open route: the first lane's offset in `region`, if the addresses follow it in bounds.
  template <AccessKind kKind>
  std::optional<std::uint64_t> originOf(const Register& addresses) const {
    const auto from = [&]<class Lane>(const Lane* each) -> std::optional<std::uint64_t> {
      const std::uint64_t origin = each[shape->firstLane] - static_cast<Lane>(start);
      const bool repeats = origin % Shape::kSectorBytes == phase &&
                           region->holds(kKind, origin + shape->begin, origin + shape->end) &&
                           shape->isLayoutOf(each);
      return repeats ? std::optional(origin) : std::nullopt;
    };
    return addresses.width == Width::word
               ? from(addresses.registers.lanes<std::uint32_t>(addresses.slot))
               : from(addresses.registers.lanes<std::uint64_t>(addresses.slot));
  }

  // It holds only for this Block::identity (0 for none) and this Frame::caller.
  std::uint64_t block = 0;
  const Place* caller = nullptr;
  unsigned phase = 0;  // of the origin in its sector, on which alignment and cost depend
  Shape* shape = nullptr;
  std::uint64_t shapeVersion = 0;
  Region* region = nullptr;
  Address start = 0;  // what the address register holds to reach the region's first byte
  Traffic traffic;
};

}  // namespace gpulab::engine
