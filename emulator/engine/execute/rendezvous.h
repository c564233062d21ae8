#pragma once

// Instructions that several lanes of a warp execute together: shuffles, votes, __syncwarp and
// matrix operations. Each lane waits for those that its mask names, unless they have exited.

#include <string_view>

#include "emulator/engine/execute/warp.h"

namespace gpulab::engine {

// The step's last operand is the mask. Its handler is called once for each group of lanes.
struct Collective : Detail {
  std::string_view name;  // "a shuffle"
  // For a shuffle: the lane that `lane` reads.
  unsigned (*sourceOf)(const isa::Instruction&, isa::Registers, unsigned lane) = nullptr;
};

void meetAtCollective(Warp& warp, const Path& arriving);
// With no lane ready: serves lanes that have met at different statements, or whose missing
// partners have since exited. False if there are none.
bool resumeCollective(Warp& warp);
[[noreturn]] void abortAtCollective(const Warp& warp);

}  // namespace gpulab::engine
