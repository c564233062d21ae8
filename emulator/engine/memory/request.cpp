#include "emulator/engine/memory/request.h"

#include <bit>

#include "emulator/engine/checks/bounds.h"
#include "emulator/engine/checks/undefined/flow.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/address_space.h"
#include "emulator/engine/memory/traffic.h"

namespace gpulab::engine {
namespace {

using ptx::Space;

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

// Whether the bytes from `begin` to `end`, relative to `at`, may be accessed, and `at` is aligned.
bool fits(const Site& site, Resolved at, std::int64_t begin, std::int64_t end) {
  const auto offset = static_cast<std::uint64_t>(at.offset);
  return at.region != nullptr && at.region->holds(site.kind, offset + begin, offset + end) &&
         ((at.region->address + offset) & (site.size - 1)) == 0;
}

}  // namespace

Resolved resolve(const Frame& frame, Space space, Address address) {
  const bool generic = space == Space::generic;
  if (space == Space::shared || (generic && inWindow(address, kSharedWindow)))
    return resolveShared(frame, address);
  if (space == Space::local) return resolveLocal(frame, address);
  if (generic && inWindow(address, kLocalWindow))
    return resolveLocal(frame, address - kLocalWindow);
  Region* region = frame.warp().grid->device.memory.find(address);
  if (region == nullptr) return {};
  return {region, static_cast<std::int64_t>(address - region->address)};
}

Address Request::addressOf(unsigned lane) const {
  const Address address = addresses().read(lane) + site.offset;
  return site.addressWidth == Width::word ? static_cast<std::uint32_t>(address) : address;
}

// True if all the lanes make a valid access to one region.
inline bool Request::select(LaneMask lanes) {
  ShapeCache& shapes = warp.grid->device.shapes;
  shape = site.addressWidth == Width::word
              ? shapes.find(frame.registers.lanes<std::uint32_t>(addressSlot), lanes, site.size)
              : shapes.find(frame.registers.lanes<std::uint64_t>(addressSlot), lanes, site.size);
  if (shape == nullptr || !shape->aligned) return false;
  const Resolved at = resolve(frame, site.space, addressOf(shape->firstLane));
  region = at.region;
  origin = at.offset;
  return fits(site, at, shape->begin, shape->end);
}

inline void Request::rememberRoute(const Traffic& traffic) const {
  site.route = {.block = warp.block->identity,
                .caller = frame.caller,
                .phase = static_cast<unsigned>(origin % Shape::kSectorBytes),
                .shape = shape,
                .shapeVersion = shape->version,
                .region = region,
                .start = addresses().read(shape->firstLane) - origin,
                .traffic = traffic};
}

// Rejects the invalid lanes, and returns those that share a region with the first valid one.
[[gnu::noinline]] LaneMask Request::lanesOfFirstRegion() {
  constexpr std::uint64_t kReach = ShapeCache::kReach;
  LaneMask together = 0;
  Resolved first;
  for (const unsigned lane : EachLane(unserved)) {
    const Resolved at = resolve(frame, site.space, addressOf(lane));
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

[[gnu::flatten]] bool Request::selectNextPart() {
  const bool firstPart = use == nullptr;
  if (firstPart) {
    PreparedKernel& kernel = warp.grid->kernel;
    const Place* place = frame.ownPlace(site.place);
    if (site.use == nullptr || site.use->place != place || site.use->kernel != &kernel)
      site.use = &kernel.useOf(site, place);
    use = site.use;
    site.route.block = 0;
    requireDefined(frame, addressSlot, unserved, Use::address, site.place);
  }
  for (LaneMask lanes = unserved; !select(lanes);) {
    lanes = lanesOfFirstRegion();
    if (lanes == 0) return false;
  }
  unserved &= ~shape->lanes;

  const Traffic traffic = measureTraffic(*this, firstPart);
  traffic.book();
  // A local array belongs to a frame, not to the block.
  if (firstPart && region->space != Space::local) rememberRoute(traffic);
  return true;
}

}  // namespace gpulab::engine
