#pragma once

#include <cstring>

#include "emulator/engine/checks/undefined_flow.h"
#include "emulator/engine/checks/undefined_memory.h"
#include "emulator/engine/execute/grid.h"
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

// Operands: the old value, the address, b and c.
template <class T, auto kUpdate, bool kReadsOld = true>
void atomicStep(const isa::Instruction& instruction, isa::Registers registers, LaneMask active) {
  Site& site = stepOf(instruction).as<Site>();
  Frame& frame = frameOf(registers);
  const auto [result, address, b, c, unused1, unused2] = instruction.operands;
  requireDefined(frame, b, active, Use::atomic, site.place);
  requireDefined(frame, c, active, Use::atomic, site.place);

  const bool reversed = frame.warp().grid->device.options.reverseAtomics;
  Request request(frame, site, address, instruction.operands.data(), active);
  while (request.next()) {
    if (kReadsOld) requireDefinedBytes(request, Use::atomic);
    const bool shared = request.region->space == ptx::Space::shared;
    LaneMask wrote = request.shape->lanes;
    bool changed = false;
    for (LaneMask left = request.shape->lanes; left != 0;) {
      const unsigned lane = takeTurn(left, reversed);
      std::byte* bytes = request.bytesOf(lane);
      AtomicInputs<T> in{
          {}, isa::readLane<T>(registers, b, lane), isa::readLane<T>(registers, c, lane), shared};
      std::memcpy(&in.old, bytes, sizeof(T));
      const T updated = kUpdate(in);
      std::memcpy(bytes, &updated, sizeof(T));
      isa::writeLane<T>(registers, result, lane, in.old);
      changed |= isa::toLane(updated) != isa::toLane(in.old);
      if (site.comparesAndSwaps && in.old != in.b) wrote &= ~(1U << lane);
    }
    trackLoad(request);
    if (!kReadsOld) defineBytes(request);
    afterAtomic(request, wrote, changed);
  }
  if (request.rejected == 0) return;
  request.value(0).fill(request.rejected, 0);
  frame.undefined.define(result, request.rejected);
}

inline void emitAtomic(StatementDecoder& decoder, isa::Handler handler, AccessMode mode,
                       MemoryOperand at, Type type, Value result, Value b, Value c) {
  decoder.append({.handler = handler,
                  .outputs = {result},
                  .inputs = {at.base, b, c},
                  .detail = std::make_shared<Site>(siteFor(decoder, mode, at, type, 1))});
}

}  // namespace gpulab::engine
