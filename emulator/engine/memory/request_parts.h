#pragma once

#include "emulator/engine/checks/races/detector.h"
#include "emulator/engine/memory/request.h"
#include "emulator/engine/memory/traffic.h"

namespace gpulab::engine {

// Moves to the request's next part, checks it and counts it. False when no valid lane is left.
template <AccessKind kKind>
bool nextPart(Request& request) {
  if (request.unserved == 0) return false;
  const Route& route = request.site.route;
  const auto origin = request.use == nullptr && route.isOpenTo(request.frame, request.unserved)
                          ? route.originOf<kKind>(request.addresses())
                          : std::nullopt;
  if (origin) {
    request.use = request.site.use;
    request.region = route.region;
    request.shape = route.shape;
    request.origin = *origin;
    request.unserved = 0;
    route.traffic.book();
  } else if (!request.selectNextPart()) {
    return false;
  }

  const Region& region = *request.region;
  if (region.space != ptx::Space::local && !request.site.observes) ++request.warp.grid->activity;
  if (region.needsNoteOf(kKind)) noteAllocationAccess(request);
  if (region.mayRace(kKind)) detectRaces(request);
  return true;
}

// An invalid load gives a defined zero, so that one mistake gives one report.
inline void zeroRejectedLanes(const Request& request) {
  for (unsigned element = 0; request.rejected != 0 && element < request.site.count; ++element) {
    request.value(element).fill(request.rejected, 0);
    request.frame.undefined.define(request.values[element], request.rejected);
  }
}

}  // namespace gpulab::engine
