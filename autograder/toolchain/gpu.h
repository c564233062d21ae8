#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gpulab {

struct Gpu {
  std::string name;
  std::string architecture;  // "sm_90"
  std::filesystem::path driverFolder;
};

// The first one that NVIDIA's driver offers to this process.
const std::optional<Gpu>& findGpu();

}  // namespace gpulab
