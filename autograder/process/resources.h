#pragma once

#include <cstdint>
#include <filesystem>

namespace gpulab {

// What this process may use: the machine's, less what its affinity and its cgroups forbid.
struct Resources {
  double cores = 1;  // 0.5 under a quota of half a CPU
  std::uint64_t memoryBytes = 0;

  // How many jobs of this size to run at once; at least 1.
  unsigned parallelJobs(std::uint64_t bytesPerJob) const;
};

// `root` is where proc/ and sys/ are found.
Resources usableResources(const std::filesystem::path& root = "/");

}  // namespace gpulab
