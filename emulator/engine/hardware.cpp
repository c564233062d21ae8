#include "emulator/engine/hardware.h"

#include <algorithm>

namespace gpulab::engine {

unsigned blocksPerMultiprocessor(std::uint64_t threads, std::uint64_t sharedBytes) {
  if (threads == 0 || threads > kMaxThreadsPerBlock || sharedBytes > kMaxSharedPerBlock) return 0;
  const auto roundUp = [](std::uint64_t n, std::uint64_t unit) {
    return (n + unit - 1) / unit * unit;
  };
  return std::min<std::uint64_t>(
      {kMaxBlocksPerMultiprocessor, kMaxThreadsPerMultiprocessor / roundUp(threads, 32),
       kSharedPerMultiprocessor / roundUp(sharedBytes + kReservedSharedPerBlock, 128)});
}

}  // namespace gpulab::engine
