#pragma once

#include <cstring>

#include "emulator/engine/checks/undefined/flow.h"
#include "emulator/engine/checks/undefined/memory.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/request_parts.h"
#include "emulator/engine/memory/signals.h"
#include "emulator/engine/operations/operations.h"

namespace gpulab::engine {

template <class T>
struct AtomicInputs {
  T old;
  T b;
  T c;
  bool inSharedMemory;
};

struct AtomicOutcome {
  LaneMask wrote;  // all but failed compare-and-swaps
  bool changedMemory;
};

// Serves the lanes of the current part one at a time.
template <class T, auto kUpdate, class Lane>
AtomicOutcome updateLanes(const Request& request, const Lane* b, const Lane* c) {
  const bool reversed = request.warp.grid->device.options.reverseAtomics;
  const bool shared = request.region->space == ptx::Space::shared;
  const bool comparesAndSwaps = request.site.comparesAndSwaps;
  const LaneOffsets& offsets = request.shape->offsets;
  const std::uint64_t laneStride = request.region->laneStride;
  std::byte* const first = request.region->bytes + request.origin;
  Lane* const results = request.frame.registers.lanes<Lane>(request.values[0]);

  LaneMask failed = 0;
  Lane changedBits = 0;
  const auto update = [&](unsigned lane, std::byte* bytes) {
    AtomicInputs<T> in{{}, isa::fromLane<T>(b[lane]), isa::fromLane<T>(c[lane]), shared};
    std::memcpy(&in.old, bytes, sizeof(T));
    const T updated = kUpdate(in);
    std::memcpy(bytes, &updated, sizeof(T));
    results[lane] = isa::toLane(in.old);
    changedBits |= isa::toLane(updated) ^ isa::toLane(in.old);
    return in.old == in.b;
  };
  if (request.shape->lanes == kAllLanes && laneStride == 0 && !comparesAndSwaps) {
    const unsigned flip = reversed ? kWarpSize - 1 : 0;
#pragma GCC unroll 4
    for (unsigned turn = 0; turn < kWarpSize; ++turn)
      update(turn ^ flip, first + offsets[turn ^ flip]);
    return {kAllLanes, changedBits != 0};
  }
  for (LaneMask left = request.shape->lanes; left != 0;) {
    const unsigned lane = takeTurn(left, reversed);
    const bool matched = update(lane, first + offsets[lane] + lane * laneStride);
    if (comparesAndSwaps && !matched) failed |= 1U << lane;
  }
  return {request.shape->lanes & ~failed, changedBits != 0};
}

bool nextAtomicPart(Request& request);

// Operands: the old value, the address, b and c.
template <class T, auto kUpdate, bool kReadsOld = true>
void atomicStep(const isa::Instruction& instruction, isa::Registers registers, LaneMask active) {
  Site& site = stepOf(instruction).as<Site>();
  Frame& frame = frameOf(registers);
  const auto [result, address, b, c, unused1, unused2] = instruction.operands;
  requireDefined(frame, b, active, Use::atomic, site.place);
  requireDefined(frame, c, active, Use::atomic, site.place);

  Request request(frame, site, address, instruction.operands.data(), active);
  while (nextAtomicPart(request)) {
    if (kReadsOld) requireDefinedBytes(request, Use::atomic);
    const auto [wrote, changed] = updateLanes<T, kUpdate>(
        request, registers.lanes<isa::LaneOf<T>>(b), registers.lanes<isa::LaneOf<T>>(c));
    trackLoad(request);
    if (!kReadsOld) defineBytes(request);
    afterAtomic(request, wrote, changed);
  }
  zeroRejectedLanes(request);
}

inline void emitAtomic(StatementDecoder& decoder, isa::Handler handler, AccessMode mode,
                       MemoryOperand at, Type type, Value result, Value b, Value c) {
  decoder.append({.handler = handler,
                  .outputs = {result},
                  .inputs = {at.base, b, c},
                  .detail = std::make_shared<Site>(siteFor(decoder, mode, at, type, 1)),
                  .sharedAccesses = sharedAccessOf(mode, at)});
}

}  // namespace gpulab::engine
