#include "autograder/handouts/handout.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "autograder/handouts/measures.h"
#include "autograder/report/report.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

// On one line, and with no bar that would end it early.
std::string tableCell(std::string_view text) {
  return replaced(replaced(trimmed(text), "\n", " "), "|", "\\|");
}

std::string codeList(const std::vector<std::string>& names) {
  return "`" + joined(names, "`, `") + "`";
}

std::string toleranceSentence(const Argument& output) {
  std::vector<std::string> terms;
  const auto add = [&](const Expression& term, std::string_view unit) {
    if (term.text() != "0") terms.push_back(formatted("`{}`{}", term.text(), unit));
  };
  add(output.tolerance.relative, " times its size");
  add(output.tolerance.magnitude, " times the magnitude that `reference.cpp` gives it");
  add(output.tolerance.epsilons, " epsilons");
  add(output.tolerance.absolute, "");
  if (terms.empty()) return "";
  const std::string bound = joined(terms, ", plus ");
  return formatted(
      "To allow for rounding, a value in `{}` may be off by {}.{} Some cases set a bound of their "
      "own.\n\n",
      output.name, bound,
      bound.contains("eps") ? " `eps` is the gap between 1 and the next number of its type." : "");
}

std::string leewaySentence(const Argument& output) {
  if (output.hasChecker) {
    return formatted(
        "Several answers are right for `{}`. The checker in `reference.cpp` accepts any of "
        "them.\n\n",
        output.name);
  }
  if (output.mayDiffer.text() == "0") return "";
  return formatted("A fraction `{}` of the values in `{}` may differ, but all must be written.\n\n",
                   output.mayDiffer.text(), output.name);
}

std::string contractSection(const Lab& lab) {
  std::string text;
  for (const Entry& entry : lab.entries) {
    text += formatted("```cpp\n{};\n```\n\n{}\n\n", entry.signature, trimmed(entry.contract));
    for (const Argument& argument : entry.arguments) {
      if (argument.isOutput()) text += toleranceSentence(argument) + leewaySentence(argument);
    }
    if (entry.deviceMemory) {
      text +=
          formatted("`{}` may hold at most `{}` bytes of device memory, besides its arguments.\n\n",
                    entry.name, entry.deviceMemory->text());
    }
  }
  return text;
}

std::string pointsRows(const Lab& lab, std::size_t part) {
  const auto publicCases = std::ranges::count_if(lab.cases, [&](const Case& each) {
    return each.part == part && !each.hidden && !each.gpuOnly;
  });
  const Part& own = lab.parts[part];
  const std::string start = lab.hasParts() ? formatted("| `{}` ", own.name) : "";
  std::string text =
      formatted("{}| Cases | {} | {} There {} {}, and hidden ones that follow the contract. |\n",
                start, pointsText(own.casePoints), tableCell(own.about),
                publicCases == 1 ? "is" : "are", counted(publicCases, "public case"));
  for (const Budget& budget : lab.budgets) {
    if (budget.part != part) continue;
    text += formatted("{}| `{}` | {} | {} |\n", start, budget.name, pointsText(budget.points),
                      tableCell(budget.idea));
  }
  if (lab.speed) {
    text += formatted(
        "{}| `speed` | {} | At most {:g} times the solution's time at `make bench`'s size {}, on "
        "the staff's GPU; none from {:g} times. `make test` leaves these points out. |\n",
        start, pointsText(lab.speed->points), lab.speed->limit, lab.speed->caseName,
        lab.speed->zero);
  }
  return text;
}

std::string pointsTable(const Lab& lab) {
  std::string text = lab.hasParts()
                         ? "Each part is scored like a lab of its own, so a mistake in one part "
                           "does not affect the others. All your files must still compile.\n\n"
                           "| Part | For | Points | About |\n|---|---|--:|---|\n"
                         : "| For | Points | About |\n|---|--:|---|\n";
  for (std::size_t part = 0; part < lab.parts.size(); ++part) text += pointsRows(lab, part);
  return text + "\n";
}

std::string rubricTable(const Lab& lab) {
  if (lab.rubric.empty()) return "";
  std::string text = "| Marked by hand | Points | About |\n|---|--:|---|\n";
  for (const auto& [name, points, about] : lab.rubric)
    text += formatted("| `{}` | {} | {} |\n", name, pointsText(points), tableCell(about));
  return text + "\n";
}

// Explains the counters that the budgets name.
std::string measureList(const Lab& lab) {
  std::set<std::string> names;
  for (const Budget& budget : lab.budgets) {
    for (const Expression* each : {&budget.measure, &budget.limit, &budget.zero}) {
      names.insert(each->names().begin(), each->names().end());
    }
  }
  std::string text;
  for (const std::string& name : names) {
    const std::string_view meaning = meaningOf(name);
    if (!meaning.empty()) text += formatted("- `{}` counts {}.\n", name, meaning);
  }
  return text + "\n";
}

std::string findingCostsText(const Lab& lab) {
  std::string text =
      "A case earns its points if the outputs are right and no check finds an error. With right "
      "outputs and an error, it loses half of them.";
  std::map<double, std::vector<std::string>> kindsByCost;
  for (const auto& [kind, cost] : lab.findingCosts) kindsByCost[cost].emplace_back(nameOf(kind));
  for (const auto& [cost, kinds] : kindsByCost)
    text += formatted(" For {}, it loses {:.0f}% instead.", codeList(kinds), 100 * cost);
  return text + "\n\n";
}

std::string budgetTable(const Lab& lab) {
  if (lab.budgets.empty()) return "";
  std::string text =
      "Budget points count once every case passes. A budget measures your code in the cases that "
      "it names, and its points fall gradually between two limits. `make test ALL=1` shows your "
      "values.\n\n"
      "| Budget | Measure | All points up to | None from |\n|---|---|---|---|\n";
  for (const Budget& budget : lab.budgets) {
    text += formatted("| `{}` | `{}` in {} | `{}` | `{}` |\n", budget.name,
                      tableCell(budget.measure.text()), codeList(budget.cases),
                      tableCell(budget.limit.text()), tableCell(budget.zero.text()));
  }
  return text + "\n" + measureList(lab);
}

std::string costOf(const Rule& rule) {
  if (rule.cost == Rule::Cost::points) return pointsText(rule.points) + " points";
  return rule.cost == Rule::Cost::wholeLab ? "the lab" : "the case";
}

std::string ruleTable(const Lab& lab) {
  std::string rows;
  for (const Rule& rule : lab.rules) {
    rows += formatted("| `{}` | {} | {} |\n", rule.name, tableCell(rule.why), costOf(rule));
  }
  if (lab.language == Lab::Language::cuda) {
    rows += formatted(
        "| `device-work` | Kernels must do the work, not the host. | the lab |\n"
        "| `no-leak` | Free the device memory that you allocate. | {} points |\n",
        pointsText(lab.course.leakPenalty));
  }
  return rows.empty() ? "" : "| Rule | What it asks | Cost |\n|---|---|---|\n" + rows + "\n";
}

constexpr std::string_view kWithoutHandout =
    "## Your task\n\n{{ contract }}\n\n## How it is scored\n\n{{ scoring }}\n";

}  // namespace

std::string expandedHandout(const Lab& lab) {
  const std::string source = exists(lab.handoutFile())
                                 ? readCourseText(lab.handoutFile())
                                 : formatted("# {}\n\n{}", lab.title, kWithoutHandout);
  std::string text;
  Place place{lab.handoutFile()};
  for (const std::string_view line : splitLines(source)) {
    ++place.line;
    const std::string_view content = trimmed(line);
    if (!line.starts_with("{{") || !content.ends_with("}}")) {
      text.append(line).push_back('\n');
      continue;
    }
    const std::string_view name = trimmed(content.substr(2, content.size() - 4));
    if (name == "contract") {
      text += contractSection(lab);
    } else if (name == "scoring") {
      text += "\n" + pointsTable(lab) + rubricTable(lab) + findingCostsText(lab) +
              budgetTable(lab) + ruleTable(lab);
    } else {
      throw CourseFault(place, formatted("there is no section `{}` to fill in.{}", name,
                                         suggestion(name, {"contract", "scoring"})));
    }
  }
  return text;
}

}  // namespace gpulab
