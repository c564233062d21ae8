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

inline void countTraffic(const Request& request, bool firstPart) {
  using enum Counter;
  Counters& counters = request.use->line->profile.counters;
  Shape& shape = *request.shape;
  const ptx::Space space = request.region->space;
  const AccessKind kind = request.site.kind;
  const unsigned requests = firstPart ? 1 : 0;
  const unsigned lanes = std::popcount(shape.lanes);

  if (space == ptx::Space::local) {
    counters[localBytes] += lanes * shape.size;
  } else if (space == ptx::Space::constant) {
    counters[constantRequests] += requests;
  } else if (kind == AccessKind::atomic) {
    counters[space == ptx::Space::shared ? sharedAtomics : globalAtomics] += lanes;
    counters[atomicConflicts] += lanes - shape.distinct();
  } else if (space == ptx::Space::shared) {
    const unsigned conflicts = shape.bankConflicts(request.origin);
    counters[sharedRequests] += requests;
    counters[bankConflicts] += conflicts;
    sampleIfWorst(request, SampleKind::shared, conflicts, 0);
  } else {
    const bool loads = kind == AccessKind::read;
    const unsigned sectors = shape.sectors(request.region->address + request.origin);
    const unsigned ideal = shape.idealSectors();
    counters[loads ? globalLoadRequests : globalStoreRequests] += requests;
    counters[loads ? globalLoadSectors : globalStoreSectors] += sectors;
    counters[loads ? globalLoadIdealSectors : globalStoreIdealSectors] += ideal;
    counters[loads ? globalLoadBytes : globalStoreBytes] += lanes * shape.size;
    sampleIfWorst(request, loads ? SampleKind::globalLoad : SampleKind::globalStore, sectors,
                  ideal);
  }
}

// The launch's first access of this kind to an allocation.
void noteFirstAccess(const Request& request);
void recordTouch(const Request& request);

}  // namespace gpulab::engine
