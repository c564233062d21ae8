#include "autograder/judge/rules.h"

#include <fnmatch.h>

#include <algorithm>

#include "autograder/execute/findings.h"
#include "autograder/judge/device_work.h"
#include "autograder/judge/measures.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

BrokenRule broken(const Rule& rule, std::string evidence) {
  return {.name = rule.name,
          .why = rule.why,
          .evidence = std::move(evidence),
          .zeroesLab = rule.cost == Rule::Cost::wholeLab,
          .penalty = rule.points};
}

BrokenRule brokenIn(const CaseRun& run, const Rule& rule, const std::string& evidence) {
  BrokenRule result = broken(rule, formatted("In case {}, {}.", run.result.name, evidence));
  result.onHiddenCase = run.testCase->hidden;
  return result;
}

std::optional<BrokenRule> checkDeviceWork(const Lab& lab, const std::vector<CaseRun>& runs,
                                          Coverage coverage) {
  const Rule rule{.name = "device-work",
                  .why = "The work must be done by kernels, from the inputs.",
                  .cost = Rule::Cost::wholeLab};
  for (const CaseRun& run : runs) {
    if (const auto evidence = evidenceOfHostWork(lab, run)) return brokenIn(run, rule, *evidence);
  }
  // Where every case fails, the failures say more than this rule would.
  if (coverage == Coverage::someCases ||
      std::ranges::none_of(runs, &CaseResult::hasRightAnswer, &CaseRun::result))
    return std::nullopt;
  const auto reads = [&](const CaseRun& run) { return kernelsReadInputs(lab, run); };
  if (std::ranges::any_of(runs, reads)) return std::nullopt;
  return broken(rule, "No kernel reads the inputs, in any case.");
}

std::optional<BrokenRule> checkLeaks(const Lab& lab, const std::vector<CaseRun>& runs) {
  const Rule rule{.name = "no-leak",
                  .why = "Free what you allocate before the function returns.",
                  .cost = Rule::Cost::points,
                  .points = lab.course.leakPenalty};
  for (const CaseRun& run : runs) {
    if (run.stage != sheet::Stage::done || run.report.leakedBytes == 0) continue;
    BrokenRule result =
        brokenIn(run, rule, counted(run.report.leakedBytes, "byte") + " stay allocated");
    for (const Finding& finding : run.report.findings) {
      if (finding.kind != Finding::Kind::leak) continue;
      std::ranges::copy(finding.locations, std::back_inserter(result.lines));
    }
    return result;
  }
  return std::nullopt;
}

std::string valuesIn(const Expression& expression, const Variables& values) {
  std::vector<std::string> parts;
  for (const std::string& name : expression.names()) {
    parts.push_back(formatted("{} = {}", name, numberText(values.at(name))));
  }
  return joined(parts, ", ");
}

std::optional<BrokenRule> checkRequirement(const Rule& rule, std::vector<CaseRun>& runs) {
  std::optional<BrokenRule> first;
  for (CaseRun& run : runs) {
    // A wrong answer's counters may say nothing of the method.
    if (!run.result.hasRightAnswer()) continue;
    if (!rule.cases.empty() && !std::ranges::contains(rule.cases, run.testCase->name)) continue;
    const Variables values = measuresOf(*run.testCase, run.report);
    if (rule.require->evaluate(values) != 0) continue;
    if (rule.cost == Rule::Cost::thatCase) {
      run.result.outcome = CaseResult::Outcome::brokenRule;
      run.result.reason = formatted("the answer is right, but rule `{}` is broken", rule.name);
    }
    if (first) continue;
    first = brokenIn(
        run, rule,
        formatted("`{}` does not hold: {}", rule.require->text(), valuesIn(*rule.require, values)));
    first->lines = linesBehind(*rule.require, run.report);
  }
  return first;
}

std::optional<BrokenRule> checkHeaders(const Rule& rule, const Submission& submission) {
  for (const std::string& file : submission.deviceSourceFiles()) {
    // The file's path below the toolkit's or Boost's include folder.
    constexpr std::string_view kRoot = "/include/";
    const std::size_t root = file.rfind(kRoot);
    if (root == std::string::npos) continue;
    const std::string header = replaced(file.substr(root + kRoot.size()), "cccl/", "");
    for (const std::string& pattern : rule.forbidHeaders) {
      if (fnmatch(pattern.c_str(), header.c_str(), 0) != 0) continue;
      return broken(rule, formatted("Your file compiles device code from <{}>.", header));
    }
  }
  return std::nullopt;
}

std::optional<BrokenRule> checkErrorHandling(const Rule& rule, const CaseRunner& runner,
                                             const std::vector<CaseRun>& runs) {
  const auto working = std::ranges::find_if(runs, [](const CaseRun& run) {
    return run.result.hasRightAnswer() && !run.testCase->hidden && !run.report.launches.empty();
  });
  if (working == runs.end()) return std::nullopt;
  constexpr unsigned kMostDenials = 8;
  // Code that gives up leaves its output unwritten, which is an error with no line.
  const auto showsItWentOn = [](const Finding& finding) {
    return isError(finding) && std::ranges::any_of(finding.locations, &Location::line);
  };
  for (unsigned number = 1; number <= kMostDenials; ++number) {
    const device::Report report =
        runner.run(*working->testCase, {.patient = true, .deniedAllocation = number}).report;
    if (report.denials.empty()) break;
    if (std::ranges::none_of(report.findings, showsItWentOn)) continue;
    BrokenRule result = broken(rule, "This allocation was made to fail, and your code went on.");
    result.lines = report.denials;
    return result;
  }
  return std::nullopt;
}

}  // namespace

std::vector<BrokenRule> applyRules(const Submission& submission, const CaseRunner& runner,
                                   std::vector<CaseRun>& runs, Coverage coverage) {
  std::vector<BrokenRule> all;
  const auto keep = [&](std::optional<BrokenRule> rule) {
    if (rule) all.push_back(std::move(*rule));
  };
  const Lab& lab = submission.lab();
  keep(checkDeviceWork(lab, runs, coverage));
  for (const Rule& rule : lab.rules) {
    if (rule.require) keep(checkRequirement(rule, runs));
    if (!rule.forbidHeaders.empty()) keep(checkHeaders(rule, submission));
    if (rule.errorsChecked) keep(checkErrorHandling(rule, runner, runs));
  }
  keep(checkLeaks(lab, runs));
  return all;
}

}  // namespace gpulab
