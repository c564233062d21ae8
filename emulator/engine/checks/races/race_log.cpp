#include "emulator/engine/checks/races/race_log.h"

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/program/reachability.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

using Race = RaceLog::Race;

bool isExcused(const Grid& grid, const Race& race) {
  const SiteUse& first = *race.first.use;
  const SiteUse& second = *race.second.use;
  if (first.seedsCompareAndSwap && second.site->strength != Strength::weak) return true;
  // Thrust's in-place algorithms read a tile, then signal to later blocks with no fence.
  const auto isLibraryCode = [](const SiteUse& use) {
    return use.place->inLibrary && use.place->location.line != 0;
  };
  return first.site->kind == AccessKind::read && isLibraryCode(first) && isLibraryCode(second) &&
         grid.blockOf(race.first.thread) < grid.blockOf(race.second.thread);
}

// As when a loop lacks its second barrier: the one after the write is there, and does not help.
bool writeFollowsRead(const Grid& grid, const Site& read, const Site& write) {
  const Routine& routine = *grid.kernel.function.routine;
  return read.kind == AccessKind::read && leadsWithoutBarrier(routine, read, write) &&
         !leadsWithoutBarrier(routine, write, read);
}

std::string_view hintFor(const Grid& grid, const Race& race) {
  const Site& first = *race.first.use->site;
  const Site& second = *race.second.use->site;
  const bool sameBlock = grid.blockOf(race.first.thread) == grid.blockOf(race.second.thread);
  if (first.strength == Strength::volatileAccess && second.strength == Strength::volatileAccess) {
    return "a warp's lanes do not run in lockstep, and `volatile` does not order them: put "
           "`__syncwarp()` between the reads and the writes";
  }
  if (first.strength != Strength::weak && second.strength != Strength::weak) {
    return "an atomic of block scope protects against its own block only: use the device-wide form";
  }
  if (first.kind == AccessKind::write && second.kind == AccessKind::write) {
    return "give each thread its own element, or combine their values with an atomic such as "
           "`atomicAdd`";
  }
  if (first.kind == AccessKind::read && first.base == second.base &&
      first.offset == second.offset && race.first.use->line == race.second.use->line) {
    return "reading an element and writing it back is two steps, between which another thread's "
           "update is lost: use an atomic such as `atomicAdd`";
  }
  if (!sameBlock) {
    return "blocks run in any order, and `__syncthreads()` does not reach between them: use a "
           "second launch, a separate output, or `__threadfence()` before the atomic that signals";
  }
  if (!race.shared && grid.launch.grid.count() > 1) {
    return "`__syncthreads()` orders only the threads of one block: if other blocks use these "
           "elements too, write to a separate array or use a second launch";
  }
  if (grid.threadsPerBlock <= kWarpSize) {
    return "a warp's lanes do not run in lockstep: put `__syncthreads()` or `__syncwarp()` between "
           "one thread's write and another's read";
  }
  if (writeFollowsRead(grid, first, second)) {
    return "a fast thread overwrites the element before a slow one has read it: put "
           "`__syncthreads()` after the reads too, before the next write";
  }
  return "have every thread reach `__syncthreads()` between writing an element and another "
         "thread's use of it";
}

Finding findingFor(const Grid& grid, const Race& race) {
  const bool sameBlock = grid.blockOf(race.first.thread) == grid.blockOf(race.second.thread);
  const auto who = [&](const RaceSide& side) {
    const std::string thread = describeThread(grid, side.thread);
    return sameBlock ? thread : formatted("{} of {}", thread, describeBlock(grid, side.thread));
  };
  const auto where = [&](const RaceSide& side) {
    return side.use->place->labelled(
        formatted("{} by {}", participleFor(side.use->site->kind), who(side)));
  };
  const AccessKind firstKind = race.first.use->site->kind;
  return {.kind = Finding::Kind::race,
          .message = formatted("{}-memory race on {} in `{}`", race.shared ? "shared" : "global",
                               race.element, grid.kernel.name),
          .detail = formatted(
              "In {}, {} {} {} and {} {} it, with {} between them. {}",
              sameBlock ? describeBlock(grid, race.first.thread) : "one launch", who(race.first),
              verbFor(firstKind), race.element, who(race.second),
              verbFor(race.second.use->site->kind), sameBlock ? "no barrier" : "no ordering",
              firstKind == AccessKind::read ? "The read may see the old value or the new."
                                            : "Either may come last."),
          .hint = std::string(hintFor(grid, race)),
          .locations = {where(race.first), where(race.second)}};
}

}  // namespace

void RaceLog::add(const Grid& grid, RaceSide earlier, RaceSide later, const Region& region,
                  std::uint64_t offset) {
  if (!pairs_.insert(earlier.use->index << 16 | later.use->index).second) return;
  if (earlier.use->site->kind == AccessKind::read) std::swap(earlier, later);
  races_.push_back(
      {later, earlier, region.space == ptx::Space::shared,
       ArrayName(grid, region, *later.use->site).element(static_cast<std::int64_t>(offset))});
}

void RaceLog::report(const Grid& grid) const {
  for (const Race& race : races_) {
    if (isExcused(grid, race)) continue;
    race.first.use->raced = race.second.use->raced = true;
    // One missing barrier makes several pairs race, and they have lines in common.
    const Place* first = race.first.use->place;
    const Place* second = race.second.use->place;
    const bool firstIsNew = grid.device.isFirst(Finding::Kind::race, first);
    const bool secondIsNew = grid.device.isFirst(Finding::Kind::race, second) ||
                             race.first.use->line == race.second.use->line;
    if (firstIsNew && secondIsNew) grid.report(findingFor(grid, race), first);
  }
}

}  // namespace gpulab::engine
