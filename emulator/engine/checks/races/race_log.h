#pragma once

#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include "emulator/engine/memory/site.h"

namespace gpulab::engine {

struct Grid;

struct RaceSide {
  SiteUse* use;
  ThreadId thread;
};

// One example for each pair of statements that raced. They are reported when the launch ends,
// because only then is it known which loads merely seed a compare-and-swap.
class RaceLog {
 public:
  bool knows(std::uint16_t earlierUse, std::uint16_t laterUse) const {
    return !races_.empty() && pairs_.contains(earlierUse << 16 | laterUse);
  }
  void add(const Grid& grid, RaceSide earlier, RaceSide later, const Region& region,
           std::uint64_t offset);
  void report(const Grid& grid) const;

  struct Race {
    RaceSide first;  // the reader, if there is one
    RaceSide second;
    bool shared;
    std::string element;
  };

 private:
  std::unordered_set<std::uint32_t> pairs_;
  std::vector<Race> races_;
};

}  // namespace gpulab::engine
