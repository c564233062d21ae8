#pragma once

// The device that the emulator presents: compute capability 8.0, with few multiprocessors so that
// grids sized from the device stay quick to run.

#include <cstdint>

#include "emulator/results/counters.h"

namespace gpulab::engine {

using Address = std::uint64_t;

// Every allocation lies in this range, which a host program reserves with no access rights.
inline constexpr Address kDeviceBegin = 0x1000'0000'0000;
inline constexpr Address kDeviceEnd = 0x5000'0000'0000;

inline constexpr unsigned kMultiprocessors = 8;
inline constexpr unsigned kMaxThreadsPerBlock = 1024;
inline constexpr unsigned kMaxThreadsPerMultiprocessor = 2048;
inline constexpr unsigned kMaxBlocksPerMultiprocessor = 32;
inline constexpr Dim3 kMaxBlock{1024, 1024, 64};
inline constexpr Dim3 kMaxGrid{0x7FFF'FFFF, 65535, 65535};
inline constexpr unsigned kDefaultSharedPerBlock = 48 * 1024;
inline constexpr unsigned kMaxSharedPerBlock = 163 * 1024;
inline constexpr unsigned kSharedPerMultiprocessor = 164 * 1024;
inline constexpr unsigned kReservedSharedPerBlock = 1024;
inline constexpr unsigned kConstantBytes = 64 * 1024;
inline constexpr unsigned kMaxLocalPerThread = 512 * 1024;

// How many such blocks one multiprocessor holds at once. PTX has no register limit to count.
unsigned blocksPerMultiprocessor(std::uint64_t threads, std::uint64_t sharedBytes);

}  // namespace gpulab::engine
