#pragma once

// Where undefined values begin. Merely moving or computing with one is legal, so an origin is
// reported only when its value comes to matter.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "emulator/engine/memory/site.h"

namespace gpulab::engine {

struct Device;
struct Grid;
struct Request;

enum class Use : std::uint8_t { branch, address, atomic, print, host };

struct UndefinedUse {
  OriginId origin;
  Use use;
  Location location;
};

class UndefinedOrigins {
 public:
  OriginId ofLoad(const Request& request, unsigned lane, std::uint64_t offset);
  OriginId ofShuffle(const Step& step, const Place* place, const Warp& warp, unsigned lane,
                     unsigned source);
  OriginId ofVariable(const UnassignedRegister& unassigned);

  // False if a use of this origin has been claimed before.
  bool claim(OriginId id) { return !std::exchange(origins_[id].claimed, true); }
  // `grid` is the launch that has just ended, if the use was in one.
  void report(Device& device, const UndefinedUse& use, const Grid* grid) const;

 private:
  struct Origin {
    Finding finding;  // its detail lacks the use
    const Place* place = nullptr;
    const SiteUse* load = nullptr;
    bool claimed = false;
  };
  template <class Describe>
  OriginId intern(const void* source, const Place* place, Describe describe);

  std::vector<Origin> origins_{1};  // 0 is no origin
  std::map<std::pair<const void*, const Place*>, OriginId> index_;
};

}  // namespace gpulab::engine
