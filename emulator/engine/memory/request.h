#pragma once

#include <cstdint>

#include "emulator/engine/execute/frame.h"
#include "emulator/engine/memory/site.h"

namespace gpulab::engine {

// One warp's load, store or atomic. Its lanes are served one region at a time, nearly always all
// at once, and the checks and counters see each such part whole.
struct Request {
  Request(Frame& itsFrame, Site& itsSite, Slot itsAddress, const Slot* itsValues, LaneMask lanes)
      : frame(itsFrame),
        warp(itsFrame.warp()),
        site(itsSite),
        addressSlot(itsAddress),
        values(itsValues),
        unserved(lanes) {}

  // Makes some unserved lanes the current part, and counts it. False when no valid lane is left.
  bool selectNextPart();

  // Of a lane of this part: where its bytes are in the region.
  std::uint64_t offsetOf(unsigned lane) const {
    return origin + shape->offsets[lane] + lane * region->laneStride;
  }
  std::byte* bytesOf(unsigned lane) const { return region->bytes + offsetOf(lane); }
  // As the program computed it, in the site's space.
  Address addressOf(unsigned lane) const;
  Register addresses() const { return {frame.registers, addressSlot, site.addressWidth}; }
  Register value(unsigned element) const {
    return {frame.registers, values[element], widthOf(site.type)};
  }

  Frame& frame;
  Warp& warp;
  Site& site;
  Slot addressSlot;
  const Slot* values;  // one for each element
  LaneMask unserved;
  LaneMask rejected = 0;  // reported, and skipped

  SiteUse* use = nullptr;
  Region* region = nullptr;
  Shape* shape = nullptr;
  std::uint64_t origin = 0;  // the first lane's offset in the region

 private:
  bool select(LaneMask lanes);
  LaneMask lanesOfFirstRegion();
  void rememberRoute(const Traffic& traffic) const;
};

// An address, with the region that it is in or has overrun.
struct Resolved {
  Region* region = nullptr;
  std::int64_t offset = 0;
};
Resolved resolve(const Frame& frame, ptx::Space space, Address address);

}  // namespace gpulab::engine
