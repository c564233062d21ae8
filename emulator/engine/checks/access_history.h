#pragma once

// What the race detector remembers of a region: for global memory since the launch began, for
// shared memory since the last barrier.

#include <cstdint>
#include <vector>

#include "emulator/engine/memory/shape.h"
#include "emulator/engine/memory/zeroed_array.h"

namespace gpulab::engine {

// A block's number, shifted, plus the thread's number in it. Lanes of a warp are consecutive.
using ThreadId = std::uint32_t;
// A block's count of its synchronisations.
using Clock = std::uint32_t;

// To whom an access is indivisible.
enum class Strength : std::uint8_t { weak, volatileAccess, block, device };

inline constexpr unsigned kCellBytes = 64;

// Accesses by `count` evenly spaced threads of one block to evenly spaced bytes of one cell. A
// coalesced request takes two records where a record for each word would take thirty-two.
struct AccessRecord {
  std::uint32_t next = 0;
  ThreadId thread = 0;
  Clock clock = 0;
  std::uint16_t use = 0;  // the SiteUse
  std::int16_t threadStep = 0;
  std::uint8_t first = 0;
  std::uint8_t count = 1;
  std::uint8_t stride = 0;
  std::uint8_t manner = 0;

  static constexpr std::uint8_t kStrength = 0x03;
  static constexpr std::uint8_t kWrites = 0x04;
  // With kWrites, an atomic. Alone, a store that stands for its threads' read just before it.
  static constexpr std::uint8_t kReadsFirst = 0x08;
  static constexpr std::uint8_t kSurplus = 0x10;  // the latest of more witnesses than are kept
  static constexpr unsigned kSizeShift = 5;

  Strength strength() const { return static_cast<Strength>(manner & kStrength); }
  bool writes() const { return (manner & (kWrites | kReadsFirst)) != 0; }
  bool atomic() const { return (manner & kWrites) != 0 && (manner & kReadsFirst) != 0; }
  bool onlyWrites() const { return (manner & (kWrites | kReadsFirst)) == kWrites; }
  bool surplus() const { return (manner & kSurplus) != 0; }
  unsigned size() const { return 1U << (manner >> kSizeShift); }
  void absorbRead() { manner = (manner & ~kWrites) | kReadsFirst; }
  ThreadId threadAt(unsigned element) const { return thread + element * threadStep; }
  unsigned byteAt(unsigned element) const { return first + element * stride; }
};

struct Cell {
  std::uint64_t accessed;  // a bit for each byte
  std::uint64_t written;
  std::uint64_t belowDeviceScope;  // accessed with any other Strength
  std::uint32_t newest;            // a list of records
  std::uint32_t epoch;             // the cell is empty unless this is its history's
};

class RecordPool {
 public:
  AccessRecord& operator[](std::uint32_t index) const { return records_[index]; }

  std::uint32_t take() {
    if (vacant_ != 0) return std::exchange(vacant_, records_[vacant_].next);
    if (used_ >= records_.size()) records_.grow(std::size_t{used_} * 2 + 256);
    return used_++;
  }
  void giveBack(std::uint32_t index) { records_[index].next = std::exchange(vacant_, index); }
  void clear() {
    used_ = 1;
    vacant_ = 0;
  }

 private:
  ZeroedArray<AccessRecord> records_;
  std::uint32_t used_ = 1;  // 0 ends a list
  std::uint32_t vacant_ = 0;
};

struct LoggedRequest {
  std::uint64_t origin;
  LaneMask lanes;
  ThreadId firstThread;
  Clock clock;
  std::uint16_t use;
  std::uint16_t offsets;  // an entry of AccessHistory::loggedOffsets
};

// While a region has seen only reads, or only atomics, nothing can race. Requests are then merely
// logged, and sorted into cells if an access of another kind arrives.
struct AccessHistory {
  enum class Seen : std::uint8_t { nothing, reads, atomics, mixed };

  void reset() {
    epoch += seen == Seen::mixed ? 1 : 0;
    seen = Seen::nothing;
    clearLog();
  }
  void clearLog() {
    log.clear();
    loggedOffsets.clear();
    latestShape = nullptr;
  }

  Seen seen = Seen::nothing;
  bool needsLog = true;  // false if the kernel's code shows that no other kind will arrive
  std::uint32_t epoch = 1;
  std::vector<LoggedRequest> log;
  std::vector<LaneOffsets> loggedOffsets;
  // Where the last of those came from: most requests repeat it.
  const Shape* latestShape = nullptr;
  std::uint64_t latestVersion = 0;
  ZeroedArray<Cell> cells;
};

}  // namespace gpulab::engine
