#pragma once

// What a series of times says, and when it is long enough.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace gpulab::sheet {

inline constexpr std::size_t kFewestRuns = 5;
inline constexpr std::size_t kMostRuns = 1000;

// Of at least one value.
inline double medianOf(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The median's standard error, as a share of the median. It rests on the median deviation, so a
// run that the system interrupted does not move it.
inline double noiseOf(std::vector<double> times) {
  constexpr double kErrorPerDeviation = 1.4826 * 1.2533;  // for a normal distribution
  const double median = medianOf(times);
  for (double& time : times) time = std::abs(time - median);
  return kErrorPerDeviation * medianOf(times) / std::sqrt(times.size()) / median;
}

// `seconds` is what the runs have taken so far, with their preparation.
inline bool hasSettled(const std::vector<double>& times, double seconds) {
  constexpr std::size_t kRunsToJudgeNoise = 15;
  constexpr double kSettledNoise = 0.0025;
  constexpr double kPatienceSeconds = 0.25;
  if (times.size() < kFewestRuns) return false;
  if (times.size() >= kMostRuns || seconds >= kPatienceSeconds) return true;
  return times.size() >= kRunsToJudgeNoise && noiseOf(times) <= kSettledNoise;
}

}  // namespace gpulab::sheet
