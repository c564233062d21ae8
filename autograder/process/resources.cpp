#include "autograder/process/resources.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "autograder/process/system.h"

namespace gpulab {
namespace {

namespace fs = std::filesystem;
using process::kernelFile;

// Our cgroups and their ancestors, whose limits bind us too. In a container the upper part of the
// path may not be mounted, which leaves folders that do not exist.
std::vector<fs::path> cgroupFolders(const fs::path& root) {
  std::vector<fs::path> folders;
  std::istringstream lines(kernelFile(root / "proc/self/cgroup"));
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path& part : fs::path(group).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

// "max", "-1" and a missing file all mean no limit.
void lowerTo(double& value, const std::string& amountAndUnit) {
  std::istringstream words(amountAndUnit);
  double amount = 0;
  double unit = 0;
  if (words >> amount >> unit && amount > 0) value = std::min(value, amount / unit);
}

}  // namespace

unsigned Resources::parallelJobs(std::uint64_t bytesPerJob) const {
  const auto byMemory = memoryBytes / std::max<std::uint64_t>(bytesPerJob, 1);
  return std::max<unsigned>(1, std::min<std::uint64_t>(std::lround(cores), byMemory));
}

Resources usableResources(const fs::path& root) {
  cpu_set_t affinity;
  double cores = ::sched_getaffinity(0, sizeof affinity, &affinity) == 0
                     ? CPU_COUNT(&affinity)
                     : static_cast<double>(::sysconf(_SC_NPROCESSORS_ONLN));
  double memory = 1024.0 * process::numberAfter(kernelFile(root / "proc/meminfo"), "MemTotal:");
  for (const fs::path& folder : cgroupFolders(root)) {
    lowerTo(cores, kernelFile(folder / "cpu.max"));
    lowerTo(cores,
            kernelFile(folder / "cpu.cfs_quota_us") + kernelFile(folder / "cpu.cfs_period_us"));
    lowerTo(memory, kernelFile(folder / "memory.max") + " 1");
    lowerTo(memory, kernelFile(folder / "memory.limit_in_bytes") + " 1");
  }
  return {cores, static_cast<std::uint64_t>(memory)};
}

}  // namespace gpulab
