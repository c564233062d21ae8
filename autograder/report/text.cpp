// A lab's result for a terminal. It leads with the one thing to fix.

#include <algorithm>
#include <cmath>

#include "autograder/lab/sizes.h"
#include "autograder/report/findings.h"
#include "autograder/report/picture.h"
#include "autograder/report/report.h"
#include "autograder/report/timings.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

std::string firstLines(std::string_view text, std::size_t most, std::string_view indent) {
  constexpr std::size_t kLongestLine = 300;
  const std::vector<std::string_view> lines = splitLines(text);
  std::string shown;
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) {
    shown += formatted("{}{}\n", indent, printable(lines[i].substr(0, kLongestLine)));
  }
  return lines.size() > most ? shown + formatted("{}...\n", indent) : shown;
}

std::string amountText(double value) {
  return std::abs(value) >= 100 ? numberText(std::round(value)) : formatted("{:.3}", value);
}

std::string mismatchText(const Mismatch& mismatch) {
  std::string text = formatted("  {}{}:\n", mismatch.summary(),
                               mismatch.call.empty() ? "" : " with " + mismatch.call);
  for (const Mismatch::Sample& sample : mismatch.samples) {
    text += formatted("    {}: expected {}, got {}\n", sample.element, sample.expected, sample.got);
  }
  text += wrapped(mismatch.nature, "  ") + wrapped(mismatch.pattern, "  ");
  if (!mismatch.map.empty()) text += formatted("  Where `{}` is wrong (x):\n", mismatch.output);
  for (const std::string& row : mismatch.map) text += "    " + row + '\n';
  return text;
}

class ResultWriter {
 public:
  ResultWriter(const LabResult& result, const TextOptions& options)
      : result_(result), options_(options), style_{options.color}, sources_(result.runTimeSources) {
    sources_[result.file] = result.source;
  }

  std::string text() {
    if (result_.cases.empty()) {
      add(firstLines(result_.message, options_.everyCase ? 1000 : 24, ""));
    } else {
      writeFeedback();
    }
    add(verdict());
    return joined(sections_, "\n");
  }

 private:
  void add(std::string section) {
    if (!section.empty()) sections_.push_back(std::move(section));
  }

  void writeFeedback() {
    if (options_.everyCase) add(caseList());
    for (const BrokenRule& rule : result_.brokenRules) add(ruleText(rule));
    const CaseResult* failure = firstFailure(result_.cases);
    if (failure != nullptr) writeFailure(*failure);
    if (failure == nullptr) writeAdvice();
    if (options_.color) add(pictureText(result_));
    if (!result_.gpu.empty() && (result_.status != Status::failed || options_.everyCase))
      writeGpu();
  }

  const CaseResult* firstFailure(const std::vector<CaseResult>& cases) const {
    const auto found = std::ranges::find_if(cases, [&](const CaseResult& each) {
      if (result_.status != Status::unsupported) return !each.passed();
      return each.outcome == CaseResult::Outcome::unsupported;
    });
    return found == cases.end() ? nullptr : &*found;
  }

  std::string caseList() const {
    std::string text;
    for (const CaseResult& each : result_.cases) {
      text += each.passed() ? formatted("  {}  {}\n", style_.good("pass"), each.name)
                            : formatted("  {}  {}\n", style_.bad("FAIL"), caseSummary(each));
    }
    return text;
  }

  std::string ruleText(const BrokenRule& rule) const {
    const std::string cost = rule.zeroesLab ? ", so the lab scores 0"
                             : rule.penalty > 0
                                 ? formatted(", which costs {} points", pointsText(rule.penalty))
                                 : "";
    return style_.bad(formatted("Rule `{}` is broken{}.", rule.name, cost)) + '\n' +
           wrapped(rule.why, "  ") + wrapped(printable(rule.evidence), "  ") +
           excerptText(rule.lines, sources_, style_);
  }

  void writeFailure(const CaseResult& failure) {
    std::string title = formatted("Case {} fails", failure.name);
    if (!failure.arguments.empty()) {
      title += formatted(" ({}{}{})", failure.arguments, failure.about.empty() ? "" : "; ",
                         failure.about);
    }
    add(style_.bad(title + '.') + '\n');
    const bool byFinding = failure.outcome == CaseResult::Outcome::finding ||
                           failure.outcome == CaseResult::Outcome::unsupported;
    const bool byMismatch =
        failure.outcome == CaseResult::Outcome::wrongAnswer && !failure.mismatches.empty();
    if (!byFinding && !byMismatch) {
      add(wrapped(printable(failure.reason), "  "));
    }
    writeFindings(failure);
    for (const Mismatch& mismatch : failure.mismatches) add(mismatchText(mismatch));
    if (!failure.output.empty())
      add("  Your code printed:\n" + firstLines(failure.output, 8, "    "));
    add(firstLines(result_.warnings, 6, ""));
    if (failure.hidden && options_.audience == Audience::student) {
      add("  A hidden case keeps to the contract. Test its edges with `make mytests`.\n");
    } else if (!result_.isPartial) {
      const std::string usual = formatted("make test LAB={} CASE=", result_.lab);
      add(formatted("  To run this case alone: {}{}\n",
                    printable(options_.rerunCommand.empty() ? usual : options_.rerunCommand),
                    failure.name));
    }
  }

  static bool explains(const Finding& finding, const CaseResult& failure) {
    if (failure.outcome == CaseResult::Outcome::unsupported) {
      return finding.kind == Finding::Kind::unsupported;
    }
    // A failed call that the code noticed, and stopped at, is only a warning.
    if (finding.severity == Finding::Severity::warning) {
      return failure.outcome == CaseResult::Outcome::crashed && finding.kind != Finding::Kind::leak;
    }
    // A mismatch tells better of an output that was never written.
    const bool hasLine = std::ranges::any_of(finding.locations, &Location::line);
    return hasLine || finding.kind != Finding::Kind::uninitialized || failure.mismatches.empty();
  }

  void writeFindings(const CaseResult& failure) {
    for (const Finding& finding : failure.findings) {
      if (!explains(finding, failure)) continue;
      add(findingText(finding, sources_, style_));
      if (!options_.everyCase) return;
    }
  }

  void writeAdvice() {
    FindingLog warnings;
    for (const CaseResult& each : result_.cases) {
      for (const Finding& finding : each.findings) {
        if (finding.kind != Finding::Kind::leak) warnings.add(finding);
      }
    }
    if (!warnings.findings().empty()) add(findingText(warnings.findings()[0], sources_, style_));
    add(firstLines(result_.warnings, 6, ""));
    if (result_.isPartial && !result_.cases[0].output.empty()) {
      add("  Your code printed:\n" + firstLines(result_.cases[0].output, 100, "    "));
    }
    for (const BudgetResult& budget : result_.budgets) {
      if (!budget.caseName.empty() && budget.score < budget.maxScore) add(missedBudget(budget));
    }
  }

  std::string missedBudget(const BudgetResult& budget) const {
    const bool hasLine = !budget.lines.empty();
    const std::string place =
        hasLine ? formatted("{}:{}: ", printable(budget.lines[0].file), budget.lines[0].line) : "";
    return formatted("{}{} {}\n", style_.bold(place), style_.caution("warning:"),
                     style_.bold(formatted("budget `{}` is missed", budget.name))) +
           wrapped(
               formatted("In case {}, `{}` is {}, and full marks need at most {}.", budget.caseName,
                         budget.measure, amountText(budget.value), amountText(budget.limit)),
               "  ") +
           (hasLine ? '\n' + excerptText(budget.lines, sources_, style_) : "") + '\n' +
           wrapped(budget.idea, "        ", "  " + style_.good("idea:") + ' ');
  }

  void writeGpu() {
    if (!result_.gpuProblem.empty()) {
      add(formatted("The {} gave no times:\n{}", result_.gpu,
                    firstLines(result_.gpuProblem, 6, "  ")));
      return;
    }
    add(timingsText(result_, style_));
    const auto failure = std::ranges::find_if_not(result_.gpuCases, &CaseResult::passed);
    if (failure == result_.gpuCases.end() || result_.status == Status::failed) return;
    add(style_.caution(
            formatted("Case {} fails on the GPU. That costs no points, but your code has a fault.",
                      failure->name)) +
        '\n');
    for (const Mismatch& mismatch : failure->mismatches) add(mismatchText(mismatch));
    add(firstLines(failure->output, 8, "    "));
  }

  std::string scoreRows() const {
    const auto row = [](std::string_view name, double score, double most, const std::string& note) {
      return formatted("  {:<18}{:>6} of {:<4} {}\n", name, pointsText(score), pointsText(most),
                       note);
    };
    double score = 0;
    double most = 0;
    for (const CaseResult& each : result_.cases) {
      score += each.score;
      most += each.maxScore;
    }
    const auto passed = std::ranges::count_if(result_.cases, &CaseResult::passed);
    std::string text = row("cases", std::floor(score * 100 + 1e-6) / 100, most,
                           formatted("{} of {} pass", passed, result_.cases.size()));
    for (const BudgetResult& budget : result_.budgets) {
      text += row(budget.name, budget.score, budget.maxScore,
                  budget.caseName.empty()
                      ? "counts once every case passes"
                      : formatted("{}, for a budget of {}", amountText(budget.value),
                                  amountText(budget.limit)));
    }
    for (const BrokenRule& rule : result_.brokenRules) {
      if (rule.zeroesLab) text += formatted("  {:<18}costs every point\n", rule.name);
      if (rule.penalty > 0)
        text += formatted("  {:<18}{:>6}\n", rule.name, pointsText(-rule.penalty));
    }
    return text;
  }

  std::string headline() const {
    switch (result_.status) {
      case Status::unsupported:
        return style_.caution("not graded: the emulator lacks something that this code uses");
      case Status::courseFault:
        return style_.caution("not graded: the course is at fault, not your code. Tell the staff");
      case Status::machineFault:
        return style_.caution("not graded: this machine is at fault, not your code");
      default:
        break;
    }
    const std::string status = replaced(nameOf(result_.status), "-", " ");
    const std::string text =
        result_.isPartial
            ? formatted("the chosen {} {}", result_.cases.size() == 1 ? "case" : "cases", status)
            : formatted("{}, {} of {} points", status, pointsText(result_.score),
                        pointsText(result_.maxScore));
    return result_.status == Status::passed ? style_.good(text) : style_.bad(text);
  }

  std::string verdict() const {
    const bool hasRows = result_.isGraded() && !result_.cases.empty() && !result_.isPartial;
    std::string text =
        formatted("{}{}: {}", hasRows ? scoreRows() : "", style_.bold(result_.lab), headline());
    if (result_.device.empty()) return text + '\n';
    return text +
           style_.faint(formatted("  ({}, {}, lab {})", result_.device, result_.compiler,
                                  result_.labVersion.substr(0, 8))) +
           '\n';
  }

  const LabResult& result_;
  const TextOptions& options_;
  Style style_;
  Sources sources_;
  std::vector<std::string> sections_;
};

}  // namespace

std::string resultText(const LabResult& result, const TextOptions& options) {
  const LabResult shown = options.audience == Audience::staff ? result : withoutHiddenData(result);
  return ResultWriter(shown, options).text();
}

std::string caseSummary(const CaseResult& result) {
  return replaced(printable(formatted("{}: {}", result.name, result.reason)), "\n", " ");
}

std::string pointsText(double points) {
  return formatted("{}", std::round(points * 100) / 100 + 0.0);
}

}  // namespace gpulab
