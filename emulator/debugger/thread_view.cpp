#include "emulator/debugger/thread_view.h"

#include <algorithm>
#include <cstring>

#include "support/format.h"

namespace gpulab::debug {

using Status = ThreadState::Status;

WarpView viewOf(const Tracker& tracker, const engine::Frame& frame) {
  return {tracker, frame.warp().block->number, frame.warp().index, &frame};
}

bool WarpView::isIdleSharedMemory(Address generic) const {
  return frame == nullptr && engine::inWindow(generic, engine::kSharedWindow) &&
         tracker.blockWith(block) == nullptr;
}

engine::Resolved WarpView::resolve(Address generic) const {
  if (frame != nullptr) return engine::resolve(*frame, ptx::Space::generic, generic);
  // A frame with no variables, of a warp that knows only its block.
  engine::Warp idle{.launch = tracker.launch,
                    .block = const_cast<engine::ThreadBlock*>(tracker.blockWith(block))};
  if (isIdleSharedMemory(generic)) return {};
  const engine::Frame empty(engine::kSlotUnit);
  engine::headerOf(empty.registers).warp = &idle;
  return engine::resolve(empty, ptx::Space::generic, generic);
}

Lanes WarpView::load(const Lanes& addresses, LaneMask lanes, unsigned size) const {
  Lanes values{.undefined = addresses.undefined, .unreadable = addresses.unreadable};
  for (LaneMask left = lanes & ~addresses.unknown(); left != 0;) {
    const unsigned lane = std::countr_zero(left);
    const auto [region, start] = resolve(addresses.bits[lane]);
    // Lanes mostly read the very same bytes, as of a parameter.
    const bool isShared = region != nullptr && region->laneStride == 0;
    const LaneMask alike =
        !isShared ? 1U << lane : left & isa::lanesWhere([&](unsigned other) {
                                   return addresses.bits[other] == addresses.bits[lane];
                                 });
    left &= ~alike;
    const auto offset = static_cast<std::uint64_t>(start);
    if (region == nullptr || !region->holds(engine::AccessKind::read, offset, offset + size)) {
      (isIdleSharedMemory(addresses.bits[lane]) ? values.undefined : values.unreadable) |= alike;
      continue;
    }
    const std::uint64_t at = offset + lane * region->laneStride;
    std::uint64_t bits = 0;
    std::memcpy(&bits, region->bytes + at, size);
    isa::blendLanes(values.bits.data(), alike, [bits](unsigned) { return bits; });
    if (tracker.undefined->firstUndefined(*region, {at, at + size})) values.undefined |= alike;
  }
  return values;
}

ThreadView::ThreadView(Tracker& tracker, Thread thread)
    : tracker_(tracker), thread_(thread), lane_(thread.index % kWarpSize) {
  const engine::LaunchState& launch = *tracker.launch;
  if (thread.index >= launch.threadsPerBlock || thread.block >= launch.config.grid.count())
    throw Refusal("this launch has no such thread");
  if (const engine::ThreadBlock* block = tracker.blockWith(thread.block)) {
    find(block->warps[thread.index / kWarpSize]);
  } else if (tracker.startOf(thread.block) != kNever) {
    status_ = Status::ended;
  }
  listCalls();
}

void ThreadView::find(const engine::Warp& warp) {
  const auto holdsIt = [&](LaneMask lanes) { return (lanes >> lane_ & 1) != 0; };
  const auto path = std::ranges::find_if(warp.paths, holdsIt, &engine::Path::lanes);
  if (!holdsIt(warp.live)) {
    status_ = Status::ended;
  } else if (path != warp.paths.end()) {
    using State = engine::Path::State;
    frame_ = path->frame;
    status_ = path->state == State::atBarrier      ? Status::atBarrier
              : path->state == State::atCollective ? Status::atCollective
                                                   : Status::ready;
  } else if (warp.started) {
    frame_ = tracker_.runningFrame;
    status_ = Status::running;
  }
}

void ThreadView::listCalls() {
  for (const engine::Frame* frame = frame_; frame != nullptr; frame = frame->parent) {
    const StopPoint* point = tracker_.lastPointOf(*frame, lane_);
    if (point == nullptr) continue;
    Call call{frame, point->function, point->scope, point->source};
    for (; call.scope != nullptr; call.scope = call.scope->call->parent) {
      calls_.push_back(call);
      call.source = &call.scope->call->calledAt;
    }
  }
  // As in findings, a library's function is known by the line that calls it.
  const auto isLibrarys = [](const Call& call) { return call.source->inLibrary; };
  if (!std::ranges::all_of(calls_, isLibrarys)) std::erase_if(calls_, isLibrarys);
}

ThreadState ThreadView::state() const {
  return {status_, calls_.empty() ? Location() : calls_.front().source->location};
}

Backtrace::Reply ThreadView::backtrace() const {
  Backtrace::Reply reply{.state = state(), .blockStart = tracker_.startOf(thread_.block)};
  for (const Call& call : calls_)
    reply.calls.emplace_back(call.source->location).function = call.scope->call->function;
  if (frame_ == nullptr) return reply;
  reply.depth = tracker_.depthOf(*frame_, lane_);
  reply.point = tracker_.notesOf(*frame_).lastPoints[lane_];
  return reply;
}

ExpressionContext ThreadView::contextAt(std::uint32_t level) const {
  WarpView view{tracker_, thread_.block, thread_.index / kWarpSize};
  if (calls_.empty()) {
    const SourceFunction& kernel = tracker_.sourceOf(tracker_.launch->kernel.code.function);
    return {view, lane_, &kernel, &kernel.scopes.front()};
  }
  if (level >= calls_.size()) throw Refusal(formatted("this thread has no frame {}", level));
  const Call& call = calls_[level];
  view.frame = call.frame;
  return {view, lane_, call.function, call.scope, call.source->location.line};
}

}  // namespace gpulab::debug
