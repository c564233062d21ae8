#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <vector>

// The seccomp filters that rules.cpp compiles during the build. To compile one takes longer than
// all the rest of starting a child.
namespace gpulab::process {

// What a filter allows besides that which every child may do.
inline constexpr unsigned kFileModes = 1;
inline constexpr unsigned kGpuDriver = 2;

// Stands for the child's own process number, and is larger than any.
inline constexpr std::uint32_t kOwnProcess = 0x5E1F5E1F;

// `extras` is a sum of those above.
std::vector<sock_filter> compiledFilter(unsigned extras);

}  // namespace gpulab::process
