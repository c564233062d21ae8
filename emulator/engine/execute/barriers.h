#pragma once

// Barriers among the warps of a block.

#include <cstdint>
#include <vector>

#include "emulator/engine/execute/warp.h"

namespace gpulab::engine {

// Operands: a reduction's result, the barrier's number, the thread count (0 for all) and a
// reduction's predicate.
struct BarrierStep : Detail {
  enum class Kind : std::uint8_t { sync, arrive, count, all, any };

  Kind kind = Kind::sync;
  // For __syncthreads, which all threads must reach together: its position, with every call that
  // it was inlined through. The compiler's copies of one such call agree on this. Otherwise 0.
  std::uint64_t identity = 0;
};

// Every live lane of the warp is waiting at a barrier.
void arriveAtBarrier(Warp& warp);
// The warp's last lane has exited, which counts as arriving everywhere.
void retire(Warp& warp);
// No warp of the block can go on.
[[noreturn]] void abortAtBarriers(const Block& block);

}  // namespace gpulab::engine
