#pragma once

// Happens-before between the records of a cell.

#include <optional>

#include "emulator/engine/checks/races/record_geometry.h"
#include "emulator/engine/execute/grid.h"

namespace gpulab::engine {

struct ElementPair {
  unsigned earlier;
  unsigned later;
};

// Compares an `old` record with a `fresh` one, which the warp is making now.
class RecordOrder {
 public:
  explicit RecordOrder(const Warp& warp) : warp_(warp), block_(*warp.block), grid_(*warp.grid) {}

  bool inThisBlock(const AccessRecord& record) const {
    return grid_.blockOf(record.thread) == block_.number;
  }

  // The common cases, decided for whole records.
  bool plainlyOrdered(const AccessRecord& old, const AccessRecord& fresh) const {
    if (sameThreadsAndBytes(old, fresh) && (fresh.stride != 0 || fresh.count == 1)) return true;
    if (!inThisBlock(old)) {
      const Knowledge& past = block_.order.learnt.past;
      return !past.empty() && old.clock < past.clockOfBlock(grid_.blockOf(old.thread));
    }
    return old.clock < block_.order.barrierClock ||
           (old.clock < warp_.order.syncClock && old.thread - warp_.firstThread < kWarpSize &&
            old.threadAt(old.count - 1) - warp_.firstThread < kWarpSize);
  }

  // The first two overlapping accesses that nothing orders and that `matter`.
  template <class Matter>
  std::optional<ElementPair> findUnordered(const AccessRecord& old, const AccessRecord& fresh,
                                           Matter matter) const {
    for (unsigned later = 0, from = 0; later < fresh.count; ++later) {
      const unsigned begin = fresh.byteAt(later);
      const unsigned lane = fresh.threadAt(later) - warp_.firstThread;
      while (from < old.count && old.byteAt(from) + old.size() <= begin) ++from;
      for (unsigned earlier = from;
           earlier < old.count && old.byteAt(earlier) < begin + fresh.size(); ++earlier) {
        const ElementPair both{earlier, later};
        if (matter(both) && !happenedBefore(old.threadAt(earlier), old.clock, warp_, lane))
          return both;
      }
    }
    return std::nullopt;
  }

  bool isOrdered(const AccessRecord& old, const AccessRecord& fresh) const {
    if (plainlyOrdered(old, fresh)) return true;
    const bool mayKnowIt =
        inThisBlock(old) || warp_.order.usesLanes || !block_.order.learnt.past.empty();
    return mayKnowIt && !findUnordered(old, fresh, [](ElementPair) { return true; });
  }

 private:
  const Warp& warp_;
  const Block& block_;
  const Grid& grid_;
};

}  // namespace gpulab::engine
