#pragma once

// Runs test kernels on a real GPU. Every failure is a std::runtime_error.

#include <cstddef>
#include <span>
#include <string>

namespace gpulab::isa::differential {

// Returns its description.
std::string openDevice();

// A kernel whose two parameters point to its inputs and its outputs.
struct GpuLaunch {
  std::string ptx;
  const char* kernel;
  unsigned blocks;
  unsigned threads;
};

// The outputs start as they are given. False if the driver's assembler rejects the kernel.
bool runOnGpu(const GpuLaunch& launch, std::span<const std::byte> inputs,
              std::span<std::byte> outputs);

}  // namespace gpulab::isa::differential
