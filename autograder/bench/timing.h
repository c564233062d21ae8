#pragma once

// One program's run over a lab's sizes.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "autograder/bench/workload.h"
#include "autograder/process/process.h"

namespace gpulab::bench {

struct Series {
  std::vector<double> milliseconds;  // empty if the program did not get through this size
  std::array<Samples, 2> samples;    // of two of the timed runs
  std::string problem;               // why it did not
};

using Launcher = std::function<Outcome(const Command&)>;

// `runner` is a Submission's command, or works like one. `cacheBytes` is the size of L2.
std::vector<Series> timeSizes(Command runner, const std::vector<const Workload*>& workloads,
                              std::uint64_t cacheBytes, const Launcher& launch = runProcess);

}  // namespace gpulab::bench
