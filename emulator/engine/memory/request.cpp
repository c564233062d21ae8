#include "emulator/engine/memory/request.h"

#include <bit>

#include "emulator/engine/checks/bounds.h"
#include "emulator/engine/checks/race_detector.h"
#include "emulator/engine/checks/undefined_flow.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/address_space.h"
#include "emulator/engine/memory/traffic.h"

namespace gpulab::engine {
namespace {

using ptx::Space;

// Lanes further apart than this are served separately, so that their offsets fit 32 bits.
constexpr std::uint64_t kReach = 1 << 29;

// The active lanes' addresses, relative to the first of them.
template <class Lane>
class Spread {
 public:
  Spread(const Lane* addresses, LaneMask lanes)
      : addresses_(addresses), lanes_(lanes), first_(addresses[std::countr_zero(lanes)]) {}

  bool fits(const Shape& shape, unsigned size) const {
    if (shape.lanes != lanes_ || shape.size != size) return false;
    return anyBits([&](unsigned lane) {
             return at(lane) ^ static_cast<Lane>(shape.offsets[lane]);
           }) == 0;
  }

  // Null if some lane is out of reach of the first.
  Shape* lookUp(ShapeCache& cache, unsigned size) const {
    const auto lastOf = [&](LaneMask some) {
      return addresses_[std::bit_width(some | (lanes_ & -lanes_)) - 1] - first_;
    };
    Shape& shape = cache.entryFor(
        lastOf(lanes_) + 61 * lastOf(lanes_ & 0x7FFF) + 509 * lastOf(lanes_ & 0xF), lanes_, size);
    if (fits(shape, size)) return &shape;
    if (anyBits([&](unsigned lane) -> Lane { return at(lane) + kReach; }) >= 2 * kReach)
      return nullptr;
    LaneOffsets offsets;
    isa::blendLanes(offsets.data(), kAllLanes,
                    [&](unsigned lane) { return static_cast<std::int32_t>(at(lane)); });
    shape.assign(offsets, lanes_, size);
    return &shape;
  }

 private:
  Lane at(unsigned lane) const {
    return (addresses_[lane] - first_) &
           (Lane{0} - Lane{(isa::kLaneBit<Lane>[lane] & lanes_) != 0});
  }

  template <class Compute>
  static Lane anyBits(Compute compute) {
    Lane bits = 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; ++lane) bits |= compute(lane);
    return bits;
  }

  const Lane* addresses_;
  LaneMask lanes_;
  Lane first_;
};

Resolved resolveShared(const Frame& frame, std::uint32_t address) {
  const Warp& warp = frame.warp();
  const unsigned entry = warp.grid->kernel.sharedArrayAtSlot[slotOfAddress(address) % kSharedSlots];
  if (entry == 0) return {};
  Region& region = warp.block->shared[entry - 1];
  return {&region, static_cast<std::int64_t>(address - region.address)};
}

Resolved resolveLocal(const Frame& innermost, Address address) {
  const std::uint64_t slot = slotOfAddress(address);
  const Frame* frame = &innermost;
  while (frame != nullptr && slot < frame->firstLocalSlot) frame = frame->parent;
  if (frame == nullptr || slot - frame->firstLocalSlot >= frame->locals.size()) return {};
  auto& region = const_cast<Region&>(frame->locals[slot - frame->firstLocalSlot]);
  return {&region, static_cast<std::int64_t>(address - region.address)};
}

Resolved resolveWithHint(const Frame& frame, Space space, Address address, Region*& hint) {
  if (space == Space::shared) return resolveShared(frame, address);
  if (hint == nullptr || address - hint->address >= hint->readable) {
    const bool generic = space == Space::generic;
    if (generic && inWindow(address, kSharedWindow)) return resolveShared(frame, address);
    if (generic && inWindow(address, kLocalWindow))
      return resolveLocal(frame, address - kLocalWindow);
    if (space == Space::local) return resolveLocal(frame, address);
    hint = frame.warp().grid->device.memory.find(address);
    if (hint == nullptr) return {};
  }
  return {hint, static_cast<std::int64_t>(address - hint->address)};
}

bool fits(const Site& site, Resolved at, std::int64_t begin, std::int64_t end) {
  if (at.region == nullptr) return false;
  const std::uint64_t limit =
      site.kind == AccessKind::read ? at.region->readable : at.region->writable;
  return at.offset + begin >= 0 && static_cast<std::uint64_t>(at.offset + end) <= limit &&
         ((at.region->address + at.offset) & (site.size - 1)) == 0;
}

}  // namespace

Resolved resolve(const Frame& frame, Space space, Address address) {
  Region* hint = nullptr;
  return resolveWithHint(frame, space, address, hint);
}

Address Request::addressOf(unsigned lane) const {
  const Address address =
      Register{frame.registers, addressSlot, site.addressWidth}.read(lane) + site.offset;
  return site.addressWidth == Width::word ? static_cast<std::uint32_t>(address) : address;
}

// True if all the lanes make a valid access to one region.
inline bool Request::select(LaneMask lanes) {
  const auto shapeOf = [&](const auto& spread) {
    if (site.shape != nullptr && spread.fits(*site.shape, site.size)) return site.shape;
    return site.shape = spread.lookUp(warp.grid->device.shapes, site.size);
  };
  shape = site.addressWidth == Width::word
              ? shapeOf(Spread(frame.registers.lanes<std::uint32_t>(addressSlot), lanes))
              : shapeOf(Spread(frame.registers.lanes<std::uint64_t>(addressSlot), lanes));
  if (shape == nullptr) return false;
  const Resolved at =
      resolveWithHint(frame, site.space, addressOf(std::countr_zero(lanes)), site.globalRegion);
  region = at.region;
  origin = at.offset;
  return shape->aligned && fits(site, at, shape->begin, shape->end);
}

// Rejects the invalid lanes, and returns those that share a region with the first valid one.
[[gnu::noinline]] LaneMask Request::lanesOfFirstRegion() {
  LaneMask together = 0;
  Resolved first;
  for (const unsigned lane : EachLane(unserved)) {
    const Resolved at = resolveWithHint(frame, site.space, addressOf(lane), site.globalRegion);
    if (!fits(site, at, 0, site.size)) {
      reportInvalidAccess(*this, lane, at);
      rejected |= 1U << lane;
      continue;
    }
    if (together == 0) first = at;
    const Address distance =
        addressOf(lane) - addressOf(together == 0 ? lane : std::countr_zero(together));
    if (at.region == first.region && distance + kReach < 2 * kReach) together |= 1U << lane;
  }
  unserved &= ~rejected;
  return together;
}

GPULAB_VECTORIZED bool Request::advance() {
  Grid& grid = *warp.grid;
  const bool firstPart = use == nullptr;
  if (firstPart) {
    const Place* place = frame.ownPlace(site.place);
    if (site.use == nullptr || site.use->place != place || site.use->kernel != &grid.kernel) {
      site.use = &grid.kernel.useOf(site, place);
    }
    use = site.use;
    requireDefined(frame, addressSlot, unserved, Use::address, site.place);
  }
  for (LaneMask lanes = unserved; !select(lanes);) {
    lanes = lanesOfFirstRegion();
    if (lanes == 0) return false;
  }
  unserved &= ~shape->lanes;

  countTraffic(*this, firstPart);
  if (region->space == Space::local) return true;
  grid.activity += site.observes ? 0 : 1;
  if (region->allocation != nullptr) {
    if ((region->accessed & only(site.kind)) == 0) noteFirstAccess(*this);
    if (region->recordsTouches) recordTouch(*this);
  }
  if (grid.checks && region->writable != 0) detectRaces(*this);
  return true;
}

}  // namespace gpulab::engine
