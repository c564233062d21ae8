#include "autograder/judge/result.h"

#include <array>
#include <utility>

#include "support/format.h"

namespace gpulab {

std::string_view nameOf(Status status) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"passed", "failed", "build-error", "not-started",
                                       "unsupported", "course-fault", "machine-fault"});
  return kNames.at(std::to_underlying(status));
}

std::string_view nameOf(CaseResult::Outcome outcome) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"passed", "wrong-answer", "finding", "broken-rule",
                                       "crashed", "over-limit", "unsupported", "skipped"});
  return kNames.at(std::to_underlying(outcome));
}

std::string Mismatch::summary() const {
  if (total == 1) return formatted("`{}` is wrong", output);
  return formatted("{} of {} values of `{}` {} wrong", wrong, total, output,
                   wrong == 1 ? "is" : "are");
}

std::set<std::string> verdictsOf(const CaseResult& result) {
  std::set<std::string> verdicts;
  if (!result.passed()) verdicts.emplace(nameOf(result.outcome));
  if (!result.mismatches.empty()) verdicts.emplace(nameOf(CaseResult::Outcome::wrongAnswer));
  for (const Finding& finding : result.findings) verdicts.emplace(nameOf(finding.kind));
  return verdicts;
}

std::set<std::string> verdictsOf(const LabResult& result) {
  std::set<std::string> verdicts{std::string(nameOf(result.status))};
  const bool passed = result.status == Status::passed;
  if (passed && result.score == result.maxScore) verdicts.emplace("full-marks");
  for (const CaseResult& each : result.cases) verdicts.merge(verdictsOf(each));
  for (const BudgetResult& budget : result.budgets) {
    if (passed && budget.score < budget.maxScore) verdicts.insert("budget:" + budget.name);
  }
  for (const BrokenRule& rule : result.brokenRules) verdicts.insert("rule:" + rule.name);
  return verdicts;
}

}  // namespace gpulab
