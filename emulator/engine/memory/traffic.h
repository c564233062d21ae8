#pragma once

// Books a request: in its line's counters, and in what the launch tells the host of its accesses.

#include <bit>

#include "emulator/engine/memory/request.h"

namespace gpulab::engine {

enum class SampleKind : std::uint8_t { globalLoad, globalStore, shared };

// Keeps the request as its line's example of waste.
void keepSample(const Request& request, SampleKind kind, unsigned cost, unsigned ideal);

inline void sampleIfWorst(const Request& request, SampleKind kind, unsigned cost, unsigned ideal) {
  if (cost - ideal > request.use->line->worstWaste[std::to_underlying(kind)])
    keepSample(request, kind, cost, ideal);
}

// The amounts follow the order of Counter. Also keeps the request, if it is its line's most
// wasteful.
inline Traffic measureTraffic(const Request& request, bool firstPart) {
  using enum Counter;
  Counters& counters = request.use->line->profile.counters;
  Shape& shape = *request.shape;
  const ptx::Space space = request.region->space;
  const unsigned requests = firstPart ? 1 : 0;
  const unsigned lanes = std::popcount(shape.lanes);

  if (space == ptx::Space::local) return {&counters[localBytes], {lanes * shape.size}};
  if (space == ptx::Space::constant) return {&counters[constantRequests], {requests}};
  if (request.site.kind == AccessKind::atomic) {
    const unsigned inShared = space == ptx::Space::shared ? lanes : 0;
    return {&counters[globalAtomics], {lanes - inShared, inShared, lanes - shape.distinct()}};
  }
  if (space == ptx::Space::shared) {
    const unsigned conflicts = shape.bankConflicts(request.origin);
    sampleIfWorst(request, SampleKind::shared, conflicts, 0);
    return {&counters[sharedRequests], {requests, conflicts}};
  }
  const bool loads = request.site.kind == AccessKind::read;
  const unsigned sectors = shape.sectors(request.region->address + request.origin);
  const unsigned ideal = shape.idealSectors();
  sampleIfWorst(request, loads ? SampleKind::globalLoad : SampleKind::globalStore, sectors, ideal);
  return {&counters[loads ? globalLoadRequests : globalStoreRequests],
          {requests, sectors, ideal, lanes * shape.size}};
}

// For a request that its region `needsNoteOf`.
void noteAllocationAccess(const Request& request);

}  // namespace gpulab::engine
