#pragma once

#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/request.h"

namespace gpulab::engine {

// Checks the request against its region's cells, and adds it to them. Comes before a store's
// bytes are written.
void trackRequest(const Request& request);

inline void detectRaces(const Request& request) {
  using Seen = AccessHistory::Seen;
  constexpr std::size_t kMaxLog = 8192;
  AccessHistory& history = request.region->history;
  const Site& site = request.site;
  const bool atomicToAll =
      site.kind == AccessKind::atomic &&
      (site.strength == Strength::device || request.region->space == ptx::Space::shared);
  const Seen kind = site.kind == AccessKind::read ? Seen::reads
                    : atomicToAll                 ? Seen::atomics
                                                  : Seen::mixed;
  const bool quiet = kind != Seen::mixed && (history.seen == kind || history.seen == Seen::nothing);
  if (!quiet || history.log.size() == kMaxLog) return trackRequest(request);
  history.seen = kind;
  if (!history.needsLog) return;
  const Shape& shape = *request.shape;
  if (history.latestShape != &shape || history.latestVersion != shape.version) {
    history.loggedOffsets.push_back(shape.offsets);
    history.latestShape = &shape;
    history.latestVersion = shape.version;
  }
  history.log.emplace_back(request.origin, shape.lanes, request.warp.firstThread,
                           request.warp.block->order.clock, request.use->index,
                           static_cast<std::uint16_t>(history.loggedOffsets.size() - 1));
}

}  // namespace gpulab::engine
