#pragma once

// Happens-before. Whole-block and whole-warp barriers each move one clock; only fences, partial
// barriers and flags build Knowledge, so a kernel without them does not pay for it.

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "emulator/engine/checks/races/knowledge.h"
#include "emulator/engine/hardware.h"

namespace gpulab::engine {

struct Block;
struct Warp;

enum class Scope : std::uint8_t { block, device };

// What a thread has learnt from others.
struct Learnt {
  Knowledge past;
  // The part of it that lies before a fence, by Scope. A strong write passes this on.
  std::array<Knowledge, 2> fenced;

  Learnt& operator|=(const Learnt& other);
};

struct LaneOrder : Learnt {
  std::array<Clock, 2> ownFence{};  // by Scope; not yet part of `fenced`
};

struct WarpOrder {
  Clock syncClock = 0;  // of the last barrier of all its lanes
  bool usesLanes = false;
  std::unique_ptr<std::array<LaneOrder, kWarpSize>> lanes;

  void forgetLanes();
};

// What reading each address strongly would teach.
using Releases = std::unordered_map<Address, Knowledge>;

struct BlockOrder {
  Clock clock = 0;  // stamps each access
  Clock barrierClock = 0;
  bool usesLanes = false;  // some warp does
  Learnt learnt;           // by all its threads
  Releases releases;       // to its own threads
};

bool happenedBefore(ThreadId thread, Clock clock, const Warp& warp, unsigned lane);

void orderBlock(Block& block);
// `lanes` may include some that have exited.
void orderLanes(Warp& warp, LaneMask lanes);
// The two halves of a barrier among some threads.
Learnt tell(Warp& warp, LaneMask lanes);
void learn(Warp& warp, LaneMask lanes, const Learnt& learnt);

void fence(Warp& warp, LaneMask lanes, Scope scope);

struct StrongWrite {
  Scope scope;
  bool releases;  // it is its own fence
  bool replaces;  // a store, which unlike an atomic passes on nothing that was there
};
void release(Warp& warp, unsigned lane, Address address, StrongWrite write);
void acquire(Warp& warp, unsigned lane, Address address);
// False if `release` and `acquire` could change nothing, short of a write that releases.
bool mayPassKnowledge(const Warp& warp);

}  // namespace gpulab::engine
