#include "autograder/bench/peaks.h"

#include <algorithm>

#include "autograder/bench/contestant.h"
#include "autograder/runner/noise.h"
#include "autograder/toolchain/gpu.h"
#include "autograder/toolchain/lab_build.h"
#include "support/files.h"

namespace gpulab::bench {
namespace {

// The function in peaks.cu: first as a copy, and then as arithmetic.
BenchPlan peaksPlan(const Course& course) {
  using enum Argument::Role;
  const Element whole{Element::Kind::signedInteger, 4};
  const std::vector shape{Expression("n", {})};
  const Entry entry{
      .name = "peak",
      .arguments = {{.name = "in", .type = "const float*", .role = in, .shape = shape},
                    {.name = "out", .type = "float*", .role = scratch, .shape = shape},
                    {.name = "n", .type = "int", .element = whole},
                    {.name = "multiplyAdds", .type = "int", .element = whole}}};
  return {.lab = {.course = course,
                  .name = "peaks",
                  .entries = {entry},
                  .cases = {{.numbers = {{"n", 1 << 28}, {"multiplyAdds", 0}}},
                            {.numbers = {{"n", 1 << 22}, {"multiplyAdds", 1 << 14}}}}},
          .inputs = {{"in", RandomFill{Expression("0", {}), Expression("1", {})}}},
          .shrinking = {"n"}};
}

}  // namespace

double Peaks::limitMilliseconds(const LeastWork& work) const {
  const double arithmetic = work.onTensorCores ? 0 : work.operations / flopsPerSecond;
  return 1000 * std::max(work.bytes / bytesPerSecond, arithmetic);
}

bool Peaks::isImpossible(LeastWork work, double milliseconds) const {
  // Reading alone is faster than copying, and the last results need not have left the cache.
  constexpr double kHeadroom = 1.25;
  work.bytes -= cacheBytes;
  return milliseconds * kHeadroom < limitMilliseconds(work);
}

Peaks measurePeaks(const Course& course, std::uint64_t bytes) {
  BenchPlan plan = peaksPlan(course);
  shrinkToFit(plan, bytes);
  Contestant program(plan.lab, {.source = readFile(runnerObject("peaks.cu"))});
  program.build();
  const std::string failure = "cannot measure the GPU's limits: ";
  if (!program.obstacle().empty()) throw MachineFault(failure + program.obstacle());

  const Workload copy(plan, plan.lab.cases[0], 0);
  const Workload arithmetic(plan, plan.lab.cases[1], 0);
  const std::vector<Series> times = program.time({&copy, &arithmetic});
  const auto elementsPerSecond = [&](std::size_t i) {
    if (times[i].milliseconds.empty()) throw MachineFault(failure + times[i].problem);
    return 1000 * plan.lab.cases[i].numbers.at("n") / sheet::medianOf(times[i].milliseconds);
  };
  return {2 * sizeof(float) * elementsPerSecond(0),
          2 * arithmetic.size().numbers.at("multiplyAdds") * elementsPerSecond(1),
          static_cast<double>(findGpu()->cacheBytes)};
}

}  // namespace gpulab::bench
