#pragma once

// Carries undefined bytes between memory and registers, and on to the host.

#include <vector>

#include "emulator/engine/checks/undefined/origins.h"
#include "emulator/engine/memory/request.h"

namespace gpulab::engine {

void trackLoadSlowly(const Request& request);
void trackStoreSlowly(const Request& request);

// Each comes after the part's bytes have moved.
inline void trackLoad(const Request& request) {
  if (request.frame.undefined.any() || !request.region->definedness.complete())
    trackLoadSlowly(request);
}
inline void trackStore(const Request& request) {
  if (request.frame.undefined.any() || !request.region->definedness.complete())
    trackStoreSlowly(request);
}

void defineBytes(const Request& request);
// Reports undefined bytes in the part, for a use that cannot wait, and then takes them as defined.
void requireDefinedBytes(const Request& request, Use use);

void checkDefinedForHost(Device& device, const Region& region, ByteRange range, HostSite site,
                         bool strict);
std::vector<ByteRange> unwrittenRangesOf(const Region& region, ByteRange range);

}  // namespace gpulab::engine
