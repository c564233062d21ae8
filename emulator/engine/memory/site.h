#pragma once

#include <cstdint>
#include <vector>

#include "emulator/engine/memory/route.h"
#include "emulator/results/counters.h"

namespace gpulab::engine {

struct PreparedKernel;
struct SiteUse;

struct AccessMode {
  AccessKind kind = AccessKind::read;
  Strength strength = Strength::weak;
  bool systemScope = false;
  bool releases = false;
  bool observes = false;  // strong, and the program uses the value that it reads
  bool comparesAndSwaps = false;
};

// One load, store or atomic of the PTX.
struct Site : Detail, AccessMode {
  ptx::Space space = ptx::Space::generic;
  ptx::Type type = ptx::Type::b32;
  unsigned count = 1;  // elements a lane
  unsigned size = 4;   // bytes a lane
  Width addressWidth = Width::doubleWord;
  isa::Value base{};  // equal in two sites of a function that use one address register
  std::int64_t offset = 0;
  const Place* place = nullptr;

  // Of its last request.
  SiteUse* use = nullptr;
  Route route;
};

struct LineTally {
  LineProfile profile;
  std::array<unsigned, 3> worstWaste{};  // of the profile's three samples
};

// A site as one kernel reaches it. A library's site has a use for each line that calls it.
struct SiteUse {
  const Site* site = nullptr;
  const PreparedKernel* kernel = nullptr;
  const Place* place = nullptr;
  LineTally* line = nullptr;
  std::uint16_t index = 0;
  bool seedsCompareAndSwap = false;  // a load whose thread then tried a CAS on that address
  bool raced = false;
};

}  // namespace gpulab::engine
