#include "emulator/engine/execute/barriers.h"

#include <bit>
#include <optional>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/checks/races/detector.h"
#include "emulator/engine/checks/undefined/flow.h"
#include "emulator/engine/execute/grid.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

using Kind = BarrierStep::Kind;

std::uint32_t inputOf(const Path& path, unsigned index) {
  const Step& step = path.run().control;
  const Slot slot = step.operands[step.info->outputs + index];
  return path.frame->registers.lanes<std::uint32_t>(slot)[std::countr_zero(path.lanes)];
}

bool isSyncthreads(const Path& path) { return path.run().control.as<BarrierStep>().identity != 0; }

unsigned barrierNumberOf(const Path& path) {
  return isSyncthreads(path) ? 0 : inputOf(path, 0) % Block::kBarriers;
}

unsigned expectedWarpsOf(const Path& path) {
  return isSyncthreads(path) ? 0 : (inputOf(path, 1) + kWarpSize - 1) / kWarpSize;
}

ThreadId firstThreadOf(const Path& path) {
  return path.frame->warp().firstThread + std::countr_zero(path.lanes);
}

[[gnu::noinline]] void reportDivergence(const Grid& grid, const Barrier& barrier,
                                        const Path& path) {
  if (!grid.device.isFirst(Finding::Kind::barrier, barrier.place)) return;
  grid.device.isFirst(Finding::Kind::barrier, path.place());
  const std::string first = describeThread(grid, barrier.thread);
  const std::string second = describeThread(grid, firstThreadOf(path));
  grid.report(
      {.kind = Finding::Kind::barrier,
       .message = formatted("threads of one block wait at different `__syncthreads()` in `{}`",
                            grid.kernel.name),
       .detail =
           formatted("In {}, {} and {} wait at different calls. A GPU may hang here, or let them "
                     "through before the other's data is ready.",
                     describeBlock(grid, barrier.thread), first, second),
       .hint =
           "move `__syncthreads()` out of any `if` or loop whose condition differs between threads",
       .locations = {barrier.place->labelled(first + " waits here"),
                     path.place()->labelled(second + " waits here")}},
      barrier.place);
}

void join(const Grid& grid, Barrier& barrier, const Path& path) {
  const Run& run = path.run();
  const Step& step = run.control;
  const BarrierStep& detail = step.as<BarrierStep>();
  barrier.sharedAccessesAhead |= path.frame->routine->runs[run.next].sharedAccessesAhead;
  if (detail.identity != 0 && barrier.step == nullptr) {
    barrier.step = &step;
    barrier.place = path.place();
    barrier.thread = firstThreadOf(path);
  } else if (detail.identity != 0 && detail.identity != barrier.step->as<BarrierStep>().identity) {
    reportDivergence(grid, barrier, path);
  }
  if (detail.kind < Kind::count) return;
  const Slot vote = step.operands[3];
  requireDefined(*path.frame, vote, path.lanes, Use::branch, step.info->place);
  barrier.voters += std::popcount(path.lanes);
  barrier.votesFor += std::popcount(path.frame->registers.predicate(vote) & path.lanes);
}

void moveOn(Path& path, const Barrier& barrier) {
  const Run& run = path.run();
  const Kind kind = run.control.as<BarrierStep>().kind;
  if (kind >= Kind::count) {
    const bool holds =
        kind == Kind::all ? barrier.votesFor == barrier.voters : barrier.votesFor != 0;
    path.frame->operand(*run.control.info, 0)
        .fill(path.lanes, kind == Kind::count ? barrier.votesFor : unsigned{holds});
    path.frame->undefined.define(run.control.operands[0], path.lanes);
  }
  path.pc = run.next;
  path.state = Path::State::ready;
}

void resume(Warp& warp, const Barrier& barrier) {
  for (Path& path : warp.paths) moveOn(path, barrier);
  if (warp.paths.size() > 1) {
    for (const Path& path : std::exchange(warp.paths, {})) warp.park(path);
  }
  warp.runnable = true;
}

void openIfComplete(Block& block, unsigned number) {
  Barrier& barrier = block.barriers[number];
  const bool everyone =
      static_cast<unsigned>(std::popcount(barrier.waitingWarps)) == block.liveWarps;
  if (!everyone && barrier.arrivedWarps != barrier.expectedWarps) return;

  // A barrier with a count orders only those that came to it, though the others may have exited.
  const bool wholeBlock =
      everyone && (barrier.expectedWarps == 0 || barrier.arrivedWarps == block.warps.size());
  if (wholeBlock) orderBlock(block);
  for (const unsigned index : EachLane(barrier.waitingWarps)) {
    Warp& warp = block.warps[index];
    if (!wholeBlock) learn(warp, warp.live, barrier.told);
    resume(warp, barrier);
  }
  if (wholeBlock) forgetSharedAccesses(block, barrier.sharedAccessesAhead);
  barrier = {};
  block.busyBarriers &= ~(1U << number);
}

}  // namespace

[[gnu::flatten]] void arriveAtBarrier(Warp& warp) {
  Block& block = *warp.block;
  const Path& first = warp.paths.front();
  const unsigned number = barrierNumberOf(first);
  Barrier& barrier = block.barriers[number];
  for (const Path& path : warp.paths) {
    if (barrierNumberOf(path) != number) abortAtBarriers(block);
    join(*warp.grid, barrier, path);
  }

  ++barrier.arrivedWarps;
  block.busyBarriers |= 1U << number;
  barrier.expectedWarps = expectedWarpsOf(first);
  if (barrier.expectedWarps != 0) barrier.told |= tell(warp, kAllLanes);
  if (first.run().control.as<BarrierStep>().kind == Kind::arrive) {
    resume(warp, barrier);
  } else {
    barrier.waitingWarps |= 1U << warp.index;
    warp.runnable = false;
  }
  openIfComplete(block, number);
}

void retire(Warp& warp) {
  Block& block = *warp.block;
  warp.runnable = false;
  --block.liveWarps;
  for (const unsigned number : EachLane(block.busyBarriers)) openIfComplete(block, number);
}

void abortAtBarriers(const Block& block) {
  const Grid& grid = *block.warps.front().grid;
  Finding finding{
      .kind = Finding::Kind::barrier,
      .message = formatted("deadlock at barriers in `{}`", grid.kernel.name),
      .detail = formatted("In {}, threads wait at barriers that the others will never reach.",
                          describeBlock(grid, block.warps.front().firstThread)),
      .hint =
          "give each barrier the number of threads that really arrive, and reach barriers in the "
          "same order"};
  const Place* place = nullptr;
  std::uint32_t shown = 0;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      if (path.state != Path::State::atBarrier) continue;
      const unsigned number = barrierNumberOf(path);
      if ((std::exchange(shown, shown | 1U << number) >> number & 1) != 0) continue;
      place = path.place();
      finding.locations.push_back(place->labelled(
          formatted("{} waits for barrier {}", describeThread(grid, firstThreadOf(path)), number)));
    }
  }
  grid.abort(Fault::hang, std::move(finding), place);
}

}  // namespace gpulab::engine
