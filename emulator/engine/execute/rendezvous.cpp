#include "emulator/engine/execute/rendezvous.h"

#include <algorithm>
#include <bit>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/checks/undefined/flow.h"
#include "emulator/engine/execute/grid.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

using State = Path::State;

const LaneMask* masksOf(const Path& path) {
  return path.frame->registers.lanes<LaneMask>(path.run().control.info->operands.back());
}

LaneMask lanesWithMask(const Path& path, LaneMask mask) {
  const LaneMask* masks = masksOf(path);
  return path.lanes & isa::lanesWhere([&](unsigned lane) { return masks[lane] == mask; });
}

[[gnu::noinline]] void reportUnnamedLane(const Warp& warp, const Path& path, LaneMask mask,
                                         unsigned lane) {
  const Grid& grid = *warp.grid;
  if (!grid.device.isFirst(Finding::Kind::barrier, path.place())) return;
  const std::string_view name = path.run().control.as<Collective>().name;
  grid.report(
      {.kind = Finding::Kind::barrier,
       .message = formatted("the mask of {} leaves out a lane that executes it in `{}`", name,
                            grid.kernel.name),
       .detail =
           formatted("In {}, {} is lane {} of its warp, but passes the mask {:#010x}.",
                     describeBlock(grid, warp.firstThread), describeLane(warp, lane), lane, mask),
       .hint =
           "name every lane that makes the call: 0xffffffff for a whole warp, whatever the width",
       .locations = {path.place()->labelled(formatted("executed by lane {}", lane))}},
      path.place());
}

// The lanes of a shuffle that read a lane outside their group.
[[gnu::noinline]] Taint findOrphans(const Frame& frame, const Step& step, LaneMask group,
                                    const Place* place) {
  const auto sourceOf = step.as<Collective>().sourceOf;
  const Warp& warp = frame.warp();
  Taint orphans;
  if (sourceOf == nullptr || !warp.grid->checks) return orphans;
  for (const unsigned lane : EachLane(group)) {
    const unsigned source = sourceOf(step, frame.registers, lane);
    if ((group >> source & 1) != 0) continue;
    if (orphans.lanes == 0)
      orphans.origin = warp.grid->device.origins.ofShuffle(step, place, warp, lane, source);
    orphans.computed = orphans.lanes |= 1U << lane;
  }
  return orphans;
}

void execute(Frame& frame, const Step& step, LaneMask group, const Place* place) {
  const Taint orphans = group == kAllLanes ? Taint{} : findOrphans(frame, step, group, place);
  if (frame.undefined.any()) {
    runTracking(frame, step, group);
  } else {
    step.info->handler(step, frame.registers, group);
  }
  if (orphans.lanes != 0) frame.undefined.markAllBits(step.operands[0], Width::word, orphans);
}

// Lanes in different branches or calls meet in the scratch frame.
void executeApart(Warp& warp, const Path& leader, LaneMask group) {
  Frame& scratch = warp.grid->device.scratch;
  scratch.header().warp = &warp;
  Step step = leader.run().control;
  StepInfo info = *step.info;
  for (unsigned i = 0; i < info.operands.size(); ++i)
    step.operands[i] = info.operands[i] = Device::scratchSlot(i);
  step.info = &info;
  step.allOperands = info.operands.data();

  for (const Path& path : warp.paths) {
    const StepInfo& own = *path.run().control.info;
    for (unsigned i = info.outputs; i < info.operands.size() && (path.lanes & group) != 0; ++i) {
      copyRegister(scratch, info.operands[i], *path.frame, path.frame->operand(own, i),
                   path.lanes & group);
    }
  }
  execute(scratch, step, group, leader.place());
  for (const Path& path : warp.paths) {
    const StepInfo& own = *path.run().control.info;
    for (unsigned i = 0; i < info.outputs && (path.lanes & group) != 0; ++i) {
      copyRegister(*path.frame, own.operands[i], scratch, scratch.operand(info, i),
                   path.lanes & group);
    }
  }
}

bool canMeet(const Path& a, const Path& b) {
  if (b.state != State::atCollective) return false;
  const Step& first = a.run().control;
  const Step& second = b.run().control;
  return &a == &b || (first.info->handler == second.info->handler && first.mode == second.mode &&
                      first.info->widths == second.info->widths &&
                      first.info->operands.size() <= first.operands.size());
}

// The lanes that wait, wherever, for the same operation with the same mask.
LaneMask partnersOf(const Warp& warp, const Path& path, LaneMask mask) {
  LaneMask partners = 0;
  for (const Path& other : warp.paths) {
    if (canMeet(path, other)) partners |= lanesWithMask(other, mask);
  }
  return partners;
}

void releaseLanes(Warp& warp, LaneMask group) {
  for (const Path& path : std::exchange(warp.paths, {})) {
    if ((path.lanes & group) != 0) warp.park({path.frame, path.run().next, path.lanes & group});
    if ((path.lanes & ~group) != 0)
      warp.park({path.frame, path.pc, path.lanes & ~group, path.state});
  }
}

}  // namespace

GPULAB_VECTORIZED void meetAtCollective(Warp& warp, const Path& arriving) {
  Path path{arriving.frame, arriving.pc, arriving.lanes, State::atCollective};
  std::erase_if(warp.paths, [&](const Path& other) {
    const bool here =
        other.state == State::atCollective && other.frame == path.frame && other.pc == path.pc;
    if (here) path.lanes |= other.lanes;
    return here;
  });
  const Run& run = path.run();
  requireDefined(*path.frame, run.control.info->operands.back(), path.lanes, Use::branch,
                 run.control.info->place);

  LaneMask served = 0;
  for (Path left = path; left.lanes != 0;) {
    const LaneMask mask = masksOf(path)[std::countr_zero(left.lanes)];
    const LaneMask group = lanesWithMask(left, mask);
    left.lanes &= ~group;
    if ((group & ~mask) != 0) reportUnnamedLane(warp, path, mask, std::countr_zero(group & ~mask));
    if ((mask & warp.live & ~group) != 0) continue;
    execute(*path.frame, run.control, group, path.place());
    served |= group;
  }
  if (served != 0) warp.park({path.frame, run.next, served});
  path.lanes &= ~served;
  if (path.lanes != 0) warp.park(path);
}

bool resumeCollective(Warp& warp) {
  for (const Path& path : warp.paths) {
    if (path.state != State::atCollective) continue;
    for (Path left = path; left.lanes != 0;) {
      const LaneMask mask = masksOf(path)[std::countr_zero(left.lanes)];
      const LaneMask group = partnersOf(warp, path, mask);
      left.lanes &= ~group;
      if ((mask & warp.live & ~group) != 0) continue;
      if ((group & ~path.lanes) == 0) {
        execute(*path.frame, path.run().control, group, path.place());
      } else {
        executeApart(warp, path, group);
      }
      releaseLanes(warp, group);
      return true;
    }
  }
  return false;
}

void abortAtCollective(const Warp& warp) {
  const Grid& grid = *warp.grid;
  const Path& path = *std::ranges::find(warp.paths, State::atCollective, &Path::state);
  const unsigned lane = std::countr_zero(path.lanes);
  const LaneMask mask = masksOf(path)[lane];
  const unsigned absent = std::countr_zero(mask & warp.live & ~partnersOf(warp, path, mask));
  const Path& elsewhere = *std::ranges::find_if(
      warp.paths, [&](const Path& p) { return (p.lanes >> absent & 1) != 0; });
  grid.abort(Fault::hang,
             {.kind = Finding::Kind::barrier,
              .message = formatted("{} waits for a lane that never comes in `{}`",
                                   path.run().control.as<Collective>().name, grid.kernel.name),
              .detail = formatted(
                  "In {}, {} passes the mask {:#010x}, which names lane {}. But that lane, {}, "
                  "is waiting somewhere else or with another mask.",
                  describeBlock(grid, warp.firstThread), describeLane(warp, lane), mask, absent,
                  describeLane(warp, absent)),
              .hint = "move the call out of the branch so that the whole warp makes it, or name "
                      "only the lanes that do",
              .locations = {path.place()->labelled(formatted("lane {} waits here", lane)),
                            elsewhere.place()->labelled(formatted("lane {} waits here", absent))}},
             path.place());
}

}  // namespace gpulab::engine
