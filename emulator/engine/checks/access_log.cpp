#include "emulator/engine/checks/access_log.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "emulator/engine/execute/warp.h"
#include "emulator/engine/memory/request.h"

namespace gpulab::engine {
namespace {

constexpr unsigned kUnitsPerMarks = 32;
// A log may take twice its region's bytes, and this much for a small region.
constexpr std::uint64_t kLeastBudget = 256 << 10;

// An atomic that does not protect against every other thread counts as a write.
AccessKind effectiveKind(const Request& request) {
  const bool tooNarrow = request.site.kind == AccessKind::atomic &&
                         request.site.strength != Strength::device &&
                         request.region->space != ptx::Space::shared;
  return tooNarrow ? AccessKind::write : request.site.kind;
}

// Two lanes at each address mark all that thirty-two would.
LaneMask lanesToMark(const Shape& shape) {
  if (shape.form == Shape::Form::broadcastHalves) return 0b11U << kHalfWarp | 0b11U;
  if (shape.form != Shape::Form::broadcast) return shape.lanes;
  const LaneMask afterFirst = shape.lanes & (shape.lanes - 1);
  return shape.lanes ^ (afterFirst & (afterFirst - 1));
}

}  // namespace

// Marks the units of one request. Each function is false if it finds a possible race.
class AccessLog::Marker {
 public:
  Marker(AccessLog& log, const Request& request)
      : log_(log),
        request_(request),
        marks_(log.marks_.data()),
        epoch_(log.epoch_),
        ifNotRead_(effectiveKind(request) != AccessKind::read ? ~0U : 0),
        ifNotAtomic_(effectiveKind(request) != AccessKind::atomic ? ~0U : 0) {}

  bool markAll() {
    const Shape& shape = *request_.shape;
    const unsigned shift = log_.unitShift_;
    // Registered host memory may begin at any address.
    const std::uint64_t origin = request_.region->address % kWidestAccess + request_.origin;
    const auto unitOf = [&](unsigned lane) { return (origin + shape.offsets[lane]) >> shift; };

    if (shape.size == 1U << shift && shape.form == Shape::Form::consecutive)
      return markRow(origin >> shift, shape.lanes >> std::countr_zero(shape.lanes));
    if (shape.size == 1U << shift && shape.form == Shape::Form::consecutiveHalves) {
      return markRow(unitOf(0), lowBits(kHalfWarp)) &&
             markRow(unitOf(kHalfWarp), lowBits(kHalfWarp));
    }
    const std::uint32_t units = lowBits(std::max(shape.size >> shift, 1U));
    for (const unsigned lane : EachLane(lanesToMark(shape))) {
      const std::uint64_t unit = unitOf(lane);
      if (!mark(marks_[unit / kUnitsPerMarks], units << unit % kUnitsPerMarks)) return false;
    }
    return true;
  }

 private:
  bool markRow(std::uint64_t firstUnit, std::uint32_t units) {
    const std::uint64_t placed = std::uint64_t{units} << firstUnit % kUnitsPerMarks;
    Marks* const marks = marks_ + firstUnit / kUnitsPerMarks;
    return mark(marks[0], placed) &&
           (placed >> kUnitsPerMarks == 0 || mark(marks[1], placed >> kUnitsPerMarks));
  }

  bool mark(Marks& marks, std::uint32_t units) {
    if (marks.epoch != epoch_) marks = {.epoch = epoch_};
    const std::uint32_t touched = (marks.barsReads | marks.barsAtomics) & units;
    if (touched != 0) {
      const std::uint32_t byOthers = isRepeat() ? touched & marks.contested : touched;
      const std::uint32_t barred =
          (marks.barsReads & ifNotAtomic_) | (marks.barsAtomics & ifNotRead_);
      if ((byOthers & barred) != 0) return false;
      marks.contested |= byOthers;
    }
    marks.barsReads |= units & ifNotRead_;
    marks.barsAtomics |= units & ifNotAtomic_;
    return true;
  }

  // Only the cells notice which load seeds a compare-and-swap.
  bool isRepeat() {
    if (!repeats_) repeats_ = !request_.site.comparesAndSwaps && log_.repeatsRecentEntry(request_);
    return *repeats_;
  }

  AccessLog& log_;
  const Request& request_;
  Marks* marks_;
  std::uint32_t epoch_;
  std::uint32_t ifNotRead_;  // all ones, or zero
  std::uint32_t ifNotAtomic_;
  std::optional<bool> repeats_;
};

// Whether each lane accesses just what it did a moment ago, as in `x[i] += y[i]`.
inline bool AccessLog::repeatsRecentEntry(const Request& request) const {
  constexpr std::uint32_t kRecent = 8;
  const Shape& shape = *request.shape;
  const unsigned firstLane = std::countr_zero(shape.lanes);
  for (std::uint32_t age = 1; age <= std::min(kRecent, entryCount_); ++age) {
    const Entry& entry = entries_[entryCount_ - age];
    if (entry.firstThread != request.warp.firstThread) return false;
    const LaneOffsets& offsets = offsetsOf(entry);
    if (entry.size != shape.size || (shape.lanes & ~entry.lanes) != 0 ||
        entry.origin + offsets[firstLane] != request.origin) {
      continue;
    }
    if (shape.isLayoutOf(reinterpret_cast<const std::uint32_t*>(offsets.data()))) return true;
  }
  return false;
}

inline void AccessLog::append(const Request& request) {
  const Shape& shape = *request.shape;
  if (latestShape_ != &shape || latestVersion_ != shape.version) {
    layouts_.reach(layoutCount_++) = shape.offsets;
    latestShape_ = &shape;
    latestVersion_ = shape.version;
  }
  entries_.reach(entryCount_++) = {.origin = request.origin,
                                   .lanes = shape.lanes,
                                   .firstThread = request.warp.firstThread,
                                   .clock = request.warp.block->order.clock,
                                   .layout = layoutCount_ - 1,
                                   .use = request.use->index,
                                   .size = static_cast<std::uint8_t>(shape.size)};
}

GPULAB_VECTORIZED bool AccessLog::admit(const Request& request) {
  const std::uint64_t regionBytes = request.region->readable;
  if (entryCount_ == 0) {
    unitShift_ = std::countr_zero(request.site.size);
    marks_.reserve(((regionBytes + kWidestAccess) >> unitShift_) / kUnitsPerMarks + 1);
  }
  const std::uint64_t used = entryCount_ * sizeof(Entry) + layoutCount_ * sizeof(LaneOffsets);
  if (used > kLeastBudget + 2 * regionBytes) return false;
  if (!Marker(*this, request).markAll()) return false;
  append(request);
  return true;
}

}  // namespace gpulab::engine
