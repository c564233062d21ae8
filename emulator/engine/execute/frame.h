#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "emulator/engine/checks/undefined/registers.h"
#include "emulator/engine/execute/register_file.h"
#include "emulator/engine/program/routine.h"

namespace gpulab::engine {

// One call of a function by some lanes of a warp.
struct Frame {
  explicit Frame(std::uint32_t bytes);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  FrameHeader& header() const { return *reinterpret_cast<FrameHeader*>(registers.base); }
  Warp& warp() const { return *header().warp; }
  Register operand(const StepInfo& step, std::size_t index) const {
    return {registers, step.operands[index], step.widths[index]};
  }
  // The student's line behind a place: itself or, inside a library, the call that led there.
  const Place* ownPlace(const Place* place) const {
    return place->inLibrary && caller != nullptr ? caller : place;
  }

  RegisterFile storage;
  isa::Registers registers;
  UndefinedRegisters undefined;
  Routine* routine = nullptr;
  LaneMask inside = 0;  // the lanes that have neither returned nor exited

  unsigned depth = 0;
  Frame* parent = nullptr;
  const Run* call = nullptr;      // in the parent
  const Place* caller = nullptr;  // the student's nearest call

  std::uint64_t firstLocalSlot = 0;
  std::vector<Region> locals;
  std::list<ArrayInfo> dynamicLocals;  // of those from alloca
  std::uint64_t presetForLaunch = 0;
};

inline Frame& frameOf(isa::Registers registers) {
  return *reinterpret_cast<FrameHeader*>(registers.base)->frame;
}

// Frames are reused newest first, so the warps of a kernel with no barrier share a single one.
Frame& openFrame(Warp& warp, Routine& routine, LaneMask lanes, Frame* parent);
// Takes the lanes out of the frame, and closes it behind the last.
void leaveFrame(Frame& frame, LaneMask lanes);

// Copies a register between frames, with what is undefined in it.
void copyRegister(Frame& to, Slot toSlot, Frame& from, const Register& source, LaneMask lanes);

}  // namespace gpulab::engine
