#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace gpulab {

struct Gpu {
  std::string name;
  std::string architecture;  // "sm_90"
  std::filesystem::path driverFolder;
  std::uint64_t memoryBytes = 0;
  std::uint64_t cacheBytes = 0;  // of L2
};

// The first one that NVIDIA's driver offers to this process.
const std::optional<Gpu>& findGpu();

}  // namespace gpulab
