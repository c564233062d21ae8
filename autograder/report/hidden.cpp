// Student code can put a hidden input into anything that it shapes: its output, its exit status, a
// wrong value, an index in a finding, a kernel's name. So only fixed words are kept.

#include "autograder/report/report.h"
#include "support/format.h"

namespace gpulab {
namespace {

std::string_view plainReason(CaseResult::Outcome outcome) {
  using enum CaseResult::Outcome;
  switch (outcome) {
    case passed:
      return "";
    case wrongAnswer:
      return "wrong answer";
    case finding:
      return "a check found an error";
    case brokenRule:
      return "a rule is broken";
    case crashed:
      return "your code crashed or exited";
    case overLimit:
      return "your code passed a limit of time, memory or output";
    case unsupported:
      return "the emulator lacks something that your code uses";
    case skipped:
      return "not run";
  }
  return {};
}

std::vector<Location> linesIn(const std::string& file, const std::vector<Location>& locations) {
  std::vector<Location> lines;
  for (const Location& location : locations) {
    if (location.file == file) lines.push_back({file, location.line});
  }
  return lines;
}

CaseResult reduced(const CaseResult& full, const std::string& file, std::size_t number) {
  CaseResult result{.name = formatted("hidden-{}", number),
                    .hidden = true,
                    .outcome = full.outcome,
                    .reason = std::string(plainReason(full.outcome)),
                    .score = full.score,
                    .maxScore = full.maxScore};
  if (full.findings.empty()) return result;
  const Finding& first = full.findings[0];
  result.findings.push_back({.kind = first.kind,
                             .severity = first.severity,
                             .message = formatted("{}, in a hidden case", nameOf(first.kind)),
                             .locations = linesIn(file, first.locations)});
  return result;
}

}  // namespace

LabResult withoutHiddenData(LabResult result) {
  std::size_t number = 0;
  for (CaseResult& each : result.cases) {
    if (each.hidden) each = reduced(each, result.file, ++number);
  }
  std::erase_if(result.gpuCases, [](const CaseResult& each) { return each.hidden; });
  for (BrokenRule& rule : result.brokenRules) {
    if (!rule.onHiddenCase) continue;
    rule.evidence = "It is broken in a hidden case.";
    rule.lines = linesIn(result.file, rule.lines);
  }
  return result;
}

}  // namespace gpulab
