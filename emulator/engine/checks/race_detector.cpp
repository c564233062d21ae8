#include "emulator/engine/checks/race_detector.h"

#include <array>
#include <optional>

#include "emulator/engine/checks/access_records.h"

namespace gpulab::engine {
namespace {

// Of many threads that read or update the same bytes side by side, a cell keeps the first few and
// the latest. Where only barriers order threads, an access that races with any races with one of
// those. With finer ordering, losing one can hide a race but never invent one.
constexpr unsigned kWitnesses = 4;
// How many of those latest records a cell keeps, when they cover different bytes.
constexpr unsigned kMaxSurplus = 24;

// Counts, for each byte of a cell, up to kWitnesses.
class WitnessCount {
 public:
  // One signal from another block may order all its threads, so together they count once.
  void addFromOtherBlock(std::uint64_t bytes, std::uint32_t block) {
    if (std::exchange(block_, block) != block) bytesOfBlock_ = 0;
    add(bytes & ~bytesOfBlock_);
    bytesOfBlock_ |= bytes;
  }
  void add(std::uint64_t bytes) {
    for (unsigned n = kWitnesses - 1; n > 0; --n) moreThan_[n] |= moreThan_[n - 1] & bytes;
    moreThan_[0] |= bytes;
  }
  std::uint64_t full() const { return moreThan_.back(); }

 private:
  std::array<std::uint64_t, kWitnesses> moreThan_{};
  std::uint32_t block_ = 0;
  std::uint64_t bytesOfBlock_ = 0;
};

struct ElementPair {
  unsigned earlier;
  unsigned later;
};

bool covers(std::uint64_t outer, std::uint64_t inner) { return (inner & ~outer) == 0; }

// Whether anything that would race with `old` also races with `fresh`, given that it comes after.
bool standsFor(const AccessRecord& fresh, const AccessRecord& old) {
  if (fresh.strength() != Strength::weak) return sameKind(fresh, old);
  if (fresh.writes() == old.writes()) return !old.atomic();
  // Equal values excuse two writes but never a read, so a write may absorb only its own read.
  return fresh.writes() && sameThreadsAndBytes(fresh, old) && fresh.clock == old.clock;
}

class Tracker {
 public:
  explicit Tracker(const Request& request)
      : request_(request),
        warp_(request.warp),
        block_(*warp_.block),
        grid_(*warp_.grid),
        history_(request.region->history),
        pool_(request.region->space == ptx::Space::shared ? warp_.block->sharedRecords
                                                          : grid_.device.globalRecords) {}

  void track() {
    if (history_.seen != AccessHistory::Seen::mixed) replayLog();
    const auto forEachPiece = [&](auto visit) {
      forEachRecord(*request_.shape, request_.origin, *request_.use, warp_.firstThread,
                    block_.order.clock, pool_, visit);
    };
    Shape& shape = *request_.shape;
    // Lanes of one store that share an address are compared by value, not through the cell.
    const bool overlapsItself =
        request_.site.kind == AccessKind::write &&
        shape.distinct() != static_cast<unsigned>(std::popcount(shape.lanes));
    if (overlapsItself) {
      checkWithinStore();
      forEachPiece([&](std::uint64_t index, std::uint32_t piece) {
        check(index, pool_[piece], bytesOf(pool_[piece]));
        return false;
      });
    }
    forEachPiece([&](std::uint64_t index, std::uint32_t piece) {
      const std::uint64_t bytes = bytesOf(pool_[piece]);
      if (!overlapsItself) check(index, pool_[piece], bytes);
      return remember<true>(cellAt(index), piece, bytes);
    });
  }

 private:
  Cell& cellAt(std::uint64_t index) const {
    Cell& cell = history_.cells[index];
    if (cell.epoch != history_.epoch) cell = {.epoch = history_.epoch};
    return cell;
  }

  [[gnu::noinline]] void replayLog() {
    history_.seen = AccessHistory::Seen::mixed;
    if (history_.cells.empty())
      history_.cells = ZeroedArray<Cell>(request_.region->readable / kCellBytes + 1);
    if (history_.log.empty()) return;
    Shape& shape = grid_.device.shapes.spare();
    for (const LoggedRequest& logged : history_.log) {
      const SiteUse& use = grid_.kernel.uses[logged.use];
      const LaneOffsets& offsets = history_.loggedOffsets[logged.offsets];
      if (shape.lanes != logged.lanes || shape.size != use.site->size || shape.offsets != offsets) {
        shape.assign(offsets, logged.lanes, use.site->size);
      }
      forEachRecord(shape, logged.origin, use, logged.firstThread, logged.clock, pool_,
                    [&](std::uint64_t index, std::uint32_t piece) {
                      return remember<false>(cellAt(index), piece, bytesOf(pool_[piece]));
                    });
    }
    history_.clearLog();
  }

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

  void check(std::uint64_t index, const AccessRecord& fresh, std::uint64_t bytes) {
    const Cell& cell = cellAt(index);
    const std::uint64_t exposed =
        fresh.strength() == Strength::device ? cell.belowDeviceScope : cell.accessed;
    if ((bytes & exposed & (fresh.writes() ? cell.accessed : cell.written)) == 0) return;
    for (std::uint32_t at = cell.newest; at != 0; at = pool_[at].next) {
      const AccessRecord& old = pool_[at];
      if (!(old.writes() || fresh.writes()) || (bytesOf(old) & bytes) == 0) continue;
      if (request_.site.comparesAndSwaps && !old.writes()) noteSeed(old, fresh);
      const bool bothAtomicToAll =
          old.strength() == Strength::device && fresh.strength() == Strength::device;
      if (!bothAtomicToAll && !plainlyOrdered(old, fresh)) checkElements(index, old, fresh);
    }
  }

  [[gnu::noinline]] void checkElements(std::uint64_t index, const AccessRecord& old,
                                       const AccessRecord& fresh) {
    if (grid_.races.knows(old.use, fresh.use)) return;
    const bool bothStore = old.onlyWrites() && fresh.onlyWrites();
    const std::uint64_t contested =
        bytesOf(old) & (bothStore ? changedBytes(index, fresh) : bytesOf(fresh));
    if (contested == 0) return;
    const bool bothStrong = old.strength() != Strength::weak && fresh.strength() != Strength::weak;
    const bool bothVolatile =
        old.strength() == Strength::volatileAccess && fresh.strength() == Strength::volatileAccess;
    const bool scopeFallsShort = !inThisBlock(old) && (old.strength() == Strength::block ||
                                                       fresh.strength() == Strength::block);
    const bool conflictsAtAnyDistance = !bothStrong || scopeFallsShort;
    if (!conflictsAtAnyDistance && !(bothVolatile && inThisBlock(old))) return;

    const auto pair = findUnordered(old, fresh, [&](ElementPair both) {
      const std::uint64_t overlap = lowBits(old.size()) << old.byteAt(both.earlier) &
                                    lowBits(fresh.size()) << fresh.byteAt(both.later);
      return (overlap & contested) != 0 &&
             (conflictsAtAnyDistance || old.threadAt(both.earlier) - warp_.firstThread < kWarpSize);
    });
    if (!pair) return;
    grid_.races.add(
        grid_, {&grid_.kernel.uses[old.use], old.threadAt(pair->earlier)},
        {request_.use, fresh.threadAt(pair->later)}, *request_.region,
        index * kCellBytes + std::max(old.byteAt(pair->earlier), fresh.byteAt(pair->later)));
  }

  [[gnu::noinline]] void noteSeed(const AccessRecord& load, const AccessRecord& swap) const {
    SiteUse& use = grid_.kernel.uses[load.use];
    if (use.seedsCompareAndSwap || !inThisBlock(load)) return;
    for (unsigned i = 0; i < load.count; ++i) {
      for (unsigned j = 0; j < swap.count; ++j) {
        use.seedsCompareAndSwap |= load.threadAt(i) == swap.threadAt(j) &&
                                   load.byteAt(i) / swap.size() == swap.byteAt(j) / swap.size();
      }
    }
  }

  // The bytes of the cell to which a store gives a new value.
  std::uint64_t changedBytes(std::uint64_t index, const AccessRecord& store) const {
    const std::byte* cell = request_.region->bytes + index * kCellBytes;
    const unsigned size = ptx::sizeOf(request_.site.type);
    std::uint64_t changed = 0;
    for (unsigned i = 0; i < (store.stride == 0 ? 1U : store.count); ++i) {
      const unsigned lane = store.threadAt(i) - warp_.firstThread;
      for (unsigned byte = 0; byte < store.size(); ++byte) {
        const auto value =
            static_cast<std::byte>(request_.value(byte / size).read(lane) >> byte % size * 8);
        changed |= std::uint64_t{value != cell[store.byteAt(i) + byte]} << (store.byteAt(i) + byte);
      }
    }
    return changed;
  }

  [[gnu::noinline]] void checkWithinStore() const {
    const Site& site = request_.site;
    if (site.strength >= Strength::block ||
        grid_.races.knows(request_.use->index, request_.use->index))
      return;
    const Shape& shape = *request_.shape;
    const std::uint64_t usedBits = lowBits(8 * ptx::sizeOf(site.type));
    for (const unsigned lane : EachLane(shape.lanes)) {
      unsigned twin = std::countr_zero(shape.lanes);
      while ((shape.lanes >> twin & 1) == 0 || shape.offsets[twin] != shape.offsets[lane]) ++twin;
      for (unsigned element = 0; element < site.count; ++element) {
        const Register stored = request_.value(element);
        if (((stored.read(lane) ^ stored.read(twin)) & usedBits) == 0) continue;
        grid_.races.add(grid_, {request_.use, warp_.firstThread + twin},
                        {request_.use, warp_.firstThread + lane}, *request_.region,
                        request_.offsetOf(lane));
        return;
      }
    }
  }

  // Drops the records that `fresh` makes needless. False if it need not be added. A logged access
  // is not `kCurrent`: what ordered it is no longer known.
  template <bool kCurrent>
  bool prune(Cell& cell, AccessRecord& fresh, std::uint64_t bytes) const {
    const bool fine = grid_.kernel.synchronizesFinely;
    WitnessCount witnesses;
    unsigned surplusRecords = 0;
    for (std::uint32_t* link = &cell.newest; *link != 0;) {
      AccessRecord& old = pool_[*link];
      if (old.surplus() && ++surplusRecords > kMaxSurplus) {
        pool_.giveBack(std::exchange(*link, old.next));
        continue;
      }
      const std::uint64_t oldBytes = bytesOf(old);
      if ((oldBytes & bytes) == 0) {
        link = &old.next;
        continue;
      }
      const bool superseded =
          covers(bytes, oldBytes) && standsFor(fresh, old) &&
          (sameThreadsAndBytes(old, fresh) || (kCurrent && isOrdered(old, fresh)));
      if (superseded) {
        const bool absorbs = !old.writes() || (!old.onlyWrites() && old.clock == fresh.clock &&
                                               sameThreadsAndBytes(old, fresh));
        if (fresh.onlyWrites() && absorbs) fresh.absorbRead();
        pool_.giveBack(std::exchange(*link, old.next));
        continue;
      }
      // Nothing can come after an earlier block's access, so it races wherever this one would.
      if (!fine && covers(oldBytes, bytes) && sameKind(old, fresh) &&
          grid_.blockOf(old.thread) < grid_.blockOf(fresh.thread) &&
          fresh.strength() != Strength::volatileAccess) {
        return false;
      }
      if (sameKind(old, fresh) && (!kCurrent || !plainlyOrdered(old, fresh))) {
        if (old.surplus() && oldBytes == bytes) {
          fresh.manner |= AccessRecord::kSurplus;
          pool_.giveBack(std::exchange(*link, old.next));
          return true;
        }
        const std::uint32_t block = grid_.blockOf(old.thread);
        if (block == grid_.blockOf(fresh.thread)) {
          witnesses.add(oldBytes);
        } else {
          witnesses.addFromOtherBlock(oldBytes, block);
        }
      }
      link = &old.next;
    }
    if (covers(witnesses.full(), bytes)) fresh.manner |= AccessRecord::kSurplus;
    return true;
  }

  bool isOrdered(const AccessRecord& old, const AccessRecord& fresh) const {
    if (plainlyOrdered(old, fresh)) return true;
    const bool mayKnowIt =
        inThisBlock(old) || warp_.order.usesLanes || !block_.order.learnt.past.empty();
    return mayKnowIt && !findUnordered(old, fresh, [](ElementPair) { return true; });
  }

  // True if the cell keeps the record.
  template <bool kCurrent>
  bool remember(Cell& cell, std::uint32_t piece, std::uint64_t bytes) const {
    AccessRecord& fresh = pool_[piece];
    if ((cell.accessed & bytes) != 0 && !prune<kCurrent>(cell, fresh, bytes)) return false;
    cell.accessed |= bytes;
    if (fresh.writes()) cell.written |= bytes;
    if (fresh.strength() != Strength::device) cell.belowDeviceScope |= bytes;
    if (fresh.count == 1 && cell.newest != 0 && !fresh.surplus()) {
      AccessRecord& newest = pool_[cell.newest];
      if (grid_.blockOf(newest.thread) == grid_.blockOf(fresh.thread) && extend(newest, fresh))
        return false;
    }
    fresh.next = std::exchange(cell.newest, piece);
    return true;
  }

  const Request& request_;
  const Warp& warp_;
  const Block& block_;
  Grid& grid_;
  AccessHistory& history_;
  RecordPool& pool_;
};

}  // namespace

[[gnu::flatten]] void trackRequest(const Request& request) { Tracker(request).track(); }

}  // namespace gpulab::engine
