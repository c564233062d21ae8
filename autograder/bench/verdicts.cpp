#include "autograder/bench/verdicts.h"

#include <algorithm>

#include "autograder/lab/sizes.h"
#include "autograder/process/resources.h"
#include "autograder/runner/noise.h"

namespace gpulab::bench {
namespace {

using enum Time::Verdict;

// About a second of the CPU's time.
bool suitsReference(const CaseSize& size) {
  return size.elements <= 1 << 25 && size.work <= std::uint64_t{1} << 31;
}

std::optional<Expected> expectedOf(const BenchPlan& plan, const Problem& problem, std::size_t index,
                                   const std::vector<const Performance*>& trusted) {
  // The reference widens each output and gives it a magnitude, and gpulab holds a copy.
  constexpr std::uint64_t kReferenceBytesPerElement = 32;
  if (problem.expected) return problem.expected;
  for (const Performance* witness : trusted) {
    const Series& series = witness->series[index];
    if (!series.milliseconds.empty()) return Expected{witness->name, series.samples[0]};
  }
  const std::uint64_t elements = sizeOf(plan.lab, problem.workload.size()).elements;
  if (elements * kReferenceBytesPerElement > usableResources().memoryBytes) return std::nullopt;
  return problem.workload.fromReference();
}

Time timeOf(const Performance& performance, const Series& series, const Workload& workload,
            const std::optional<Expected>& expected) {
  Time time{performance.role, performance.name, failed, 0, 0, series.problem};
  if (series.milliseconds.empty()) return time;
  time.milliseconds = sheet::medianOf(series.milliseconds);
  time.noise = sheet::noiseOf(series.milliseconds);
  time.verdict = expected ? right : unchecked;
  if (!expected) {
    time.problem = "no peer ran, and there is not enough memory for the CPU reference";
    return time;
  }
  for (const Samples& samples : series.samples) {
    if (const std::optional<std::string> mistake = workload.findWrong(samples, *expected)) {
      time.verdict = wrong;
      time.problem = *mistake;
    }
  }
  return time;
}

Row emptyRow(const BenchPlan& plan, const Case& size, const Peaks& peaks) {
  Row row{.size = size.name,
          .inContract = !plan.contract || plan.contract->evaluate(size.numbers) != 0,
          .work = workOf(plan, size)};
  // With every buffer on the host, the limit is that of the bus, which is not measured.
  if (!isWarm(size) && row.work.bytes > 0)
    row.limitMilliseconds = peaks.limitMilliseconds(row.work);
  return row;
}

}  // namespace

const Time* Row::find(EntrantRole role) const {
  const auto found = std::ranges::find(times, role, &Time::role);
  return found == times.end() ? nullptr : &*found;
}

Problem prepareProblem(const BenchPlan& plan, const Case& size, std::uint64_t seed) {
  Problem problem{Workload(plan, size, seed)};
  if (suitsReference(sizeOf(plan.lab, size))) problem.expected = problem.workload.fromReference();
  return problem;
}

std::vector<Row> judge(const BenchPlan& plan, const std::vector<const Problem*>& problems,
                       std::vector<Performance> performances, const Peaks& peaks) {
  std::ranges::stable_sort(performances, {}, &Performance::role);
  std::vector<const Performance*> trusted;
  for (const Performance& each : performances) {
    if (each.role <= EntrantRole::solution) trusted.push_back(&each);
  }
  std::vector<Row> rows;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const Workload& workload = problems[i]->workload;
    Row& row = rows.emplace_back(emptyRow(plan, workload.size(), peaks));
    const auto isTimed = [&](const Performance& each) { return each.series[i].problem.empty(); };
    std::optional<Expected> expected;
    if (std::ranges::any_of(performances, isTimed))
      expected = expectedOf(plan, *problems[i], i, trusted);
    if (expected) row.referenceMilliseconds = expected->referenceMilliseconds;
    for (const Performance& each : performances) {
      Time& time = row.times.emplace_back(timeOf(each, each.series[i], workload, expected));
      if (time.verdict < wrong && row.limitMilliseconds &&
          peaks.isImpossible(row.work, time.milliseconds)) {
        time.verdict = impossible;
        time.problem = "that is faster than this GPU can move the data or do the arithmetic";
      }
      if (!time.isRight()) std::erase(trusted, &each);
    }
  }
  return rows;
}

}  // namespace gpulab::bench
