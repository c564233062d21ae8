#include "autograder/lab/lab.h"

#include <algorithm>

#include "autograder/lab/digest.h"
#include "autograder/lab/reading.h"
#include "autograder/lab/sizes.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

std::string nameIn(const std::string& folder) { return folder.substr(folder.find('-') + 1); }

std::string folderOf(const Course& course, const std::string& name) {
  const std::vector<std::string> names = course.labNames();
  const std::string last = (fs::path(name) / "").parent_path().filename();  // of "labs/08-mse/"
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& folder = course.labFolders[i];
    const bool isNumber =
        last == std::to_string(std::stoi(folder)) || last == folder.substr(0, folder.find('-'));
    if (last == names[i] || last == folder || isNumber) return folder;
  }
  const std::string nearest = suggestion(name, names);
  throw std::invalid_argument(
      formatted("there is no lab `{}`.{}", name,
                nearest.empty() ? " The labs are " + joined(names, ", ") + "." : nearest));
}

double pointsAt(const TomlValue& table, std::string_view key) {
  const TomlValue& points = table.at(key);
  if (points.number() < 0) points.fail("points cannot be negative");
  return points.number();
}

std::vector<std::string> readCaseNames(const TomlValue& table, const Lab& lab) {
  std::vector<std::string> known;
  for (const Case& testCase : lab.cases) {
    if (!testCase.hidden && !testCase.gpuOnly) known.push_back(testCase.name);
  }
  for (const TomlValue& name : table.listAt("cases")) {
    if (std::ranges::contains(known, name.text())) continue;
    name.fail(formatted("`{}` is no public case of the emulator.{}", name.text(),
                        suggestion(name.text(), known)));
  }
  return table.textsAt("cases");
}

// Finds a mistyped name now, rather than when somebody first gets that far.
void checkNames(const Expression& expression, const std::vector<std::string>& cases,
                const Lab& lab) {
  for (const Case& testCase : lab.cases) {
    if (!cases.empty() && !std::ranges::contains(cases, testCase.name)) continue;
    Variables variables = testCase.numbers;
    variables.insert(measureNames().begin(), measureNames().end());
    expression.evaluate(variables);
  }
}

Budget readBudget(const TomlValue& table, const Lab& lab) {
  table.allowOnly({"name", "idea", "points", "measure", "limit", "zero", "cases"});
  Budget budget{.name = checkedWord(table.at("name").text(), table),
                .idea = std::string(trimmed(table.at("idea").text())),
                .points = pointsAt(table, "points"),
                .measure = readExpression(table.at("measure")),
                .limit = readExpression(table.at("limit")),
                .cases = readCaseNames(table, lab)};
  budget.zero = readExpressionAt(table, "zero")
                    .value_or(Expression("4 * (" + budget.limit.text() + ")", table.place));
  if (budget.cases.empty()) table.fail("a budget needs `cases`");
  for (const Expression* each : {&budget.measure, &budget.limit, &budget.zero}) {
    checkNames(*each, budget.cases, lab);
  }
  return budget;
}

Rule readRule(const TomlValue& table, const Lab& lab) {
  table.allowOnly({"name", "why", "require", "cases", "forbid_headers", "errors_checked", "cost"});
  Rule rule{.name = checkedWord(table.at("name").text(), table),
            .why = std::string(trimmed(table.at("why").text())),
            .require = readExpressionAt(table, "require"),
            .cases = readCaseNames(table, lab),
            .forbidHeaders = table.textsAt("forbid_headers"),
            .errorsChecked = table.booleanAt("errors_checked", false)};
  const std::array tests{rule.require.has_value(), !rule.forbidHeaders.empty(), rule.errorsChecked};
  if (std::ranges::count(tests, true) != 1) {
    table.fail("a rule has one of `require`, `forbid_headers` and `errors_checked`");
  }
  if (rule.require) checkNames(*rule.require, rule.cases, lab);
  rule.cost = rule.require ? Rule::Cost::thatCase : Rule::Cost::wholeLab;
  const TomlValue* cost = table.find("cost");
  if (cost != nullptr && cost->isNumber()) {
    rule.cost = Rule::Cost::points;
    rule.points = pointsAt(table, "cost");
  } else if (cost != nullptr) {
    rule.cost = static_cast<Rule::Cost>(cost->choice({"case", "lab"}));
    if (rule.cost == Rule::Cost::thatCase && !rule.require) cost->fail("this rule has no case");
  }
  return rule;
}

Speed readSpeed(const TomlValue& table) {
  table.allowOnly({"points", "case", "limit", "zero"});
  Speed speed{pointsAt(table, "points"), checkedWord(table.at("case").text(), table),
              table.at("limit").number(), table.at("zero").number(), table.place};
  const bool rises = 0 < speed.limit && speed.limit < speed.zero;
  if (!rises) table.fail("`limit` must be above 0 and below `zero`");
  return speed;
}

void readSettings(const TomlValue& file, Lab& lab) {
  file.allowOnly({"format", "title", "goal", "language", "libraries", "hints", "case_points",
                  "flops", "bytes", "extra_seconds", "entry", "defaults", "case", "budget", "rule",
                  "same_job_as", "speed"});
  lab.title = file.at("title").text();
  lab.goal = trimmed(file.at("goal").text());
  if (const TomlValue* language = file.find("language")) {
    lab.language = static_cast<Lab::Language>(language->choice({"cuda", "opencl"}));
  }
  for (const TomlValue& library : file.listAt("libraries")) {
    lab.libraries.push_back(checkedWord(library.text(), library));
  }
  lab.hints = file.textsAt("hints");
  lab.casePoints = pointsAt(file, "case_points");
  if (const TomlValue* speed = file.find("speed")) lab.speed = readSpeed(*speed);
  lab.flops = readExpressionAt(file, "flops");
  lab.bytes = readExpressionAt(file, "bytes");
  lab.extraSeconds = file.numberAt("extra_seconds", 0);
  for (const TomlValue& entry : file.at("entry").list()) lab.entries.push_back(readEntry(entry));
}

void readAllCases(const TomlValue& file, Lab& lab) {
  const TomlValue* stated = file.find("defaults");
  const TomlValue defaults = stated != nullptr ? *stated : TomlValue{};
  readCases(file, defaults, false, lab);
  if (std::ranges::all_of(lab.cases, &Case::gpuOnly)) file.fail("a lab needs a [[case]] to score");
  if (fs::exists(lab.hiddenCasesFile())) {
    readCases(readToml(lab.hiddenCasesFile(), 1).allowOnly({"format", "case"}), defaults, true,
              lab);
  }
  for (const Case& testCase : lab.cases) {
    sizeOf(lab, testCase);
    if (lab.bytes) lab.bytes->evaluate(testCase.numbers);
    for (const Argument& argument : lab.entryOf(testCase).arguments) {
      if (argument.isOutput()) boundOf(argument, testCase);
    }
  }
}

// The lab.toml that lists the lab's cases.
TomlValue readJob(const TomlValue& file, Lab& lab) {
  lab.jobFolderName = lab.folderName;
  const TomlValue* other = file.find("same_job_as");
  if (other == nullptr) return file;
  if (file.find("case") != nullptr || file.find("defaults") != nullptr) {
    other->fail("the cases and their defaults come from that lab, so this one can have none");
  }
  lab.jobFolderName = lab.course.labFolders[other->choice(lab.course.labNames())];
  return readToml(lab.referenceFile().replace_filename("lab.toml"), 1);
}

std::string versionOf(const Lab& lab) {
  const auto textOf = [](const fs::path& file) {
    return fs::exists(file) ? readCourseText(file) : "";
  };
  return fingerprint(
      {textOf(lab.folder() / "lab.toml"), textOf(lab.referenceFile()),
       textOf(lab.referenceFile().replace_filename("lab.toml")), textOf(lab.folder() / "host.cpp"),
       textOf(lab.generatorFile()), textOf(lab.course.includeFolder() / "course.h"),
       lab.speed ? textOf(lab.benchFile()) : "", numberText(lab.course.leakPenalty)});
}

}  // namespace

double Lab::maxScore() const {
  double points = casePoints + (speed ? speed->points : 0);
  for (const Budget& budget : budgets) points += budget.points;
  return points;
}

std::string Lab::fileName() const { return name + (language == Language::cuda ? ".cu" : ".cl"); }
std::string Lab::jobName() const { return nameIn(jobFolderName); }
fs::path Lab::referenceFile() const {
  return course.root / "labs" / jobFolderName / "reference.cpp";
}
fs::path Lab::benchFile() const { return referenceFile().replace_filename("bench.toml"); }
fs::path Lab::folder() const { return course.root / "labs" / folderName; }
fs::path Lab::studentFile() const { return folder() / fileName(); }
fs::path Lab::solutionFolder() const { return course.root / "solutions" / folderName; }
fs::path Lab::solutionFile() const { return solutionFolder() / fileName(); }
fs::path Lab::tunedFile() const {
  return (solutionFolder() / "tuned").replace_extension(solutionFile().extension());
}
fs::path Lab::hiddenCasesFile() const {
  return course.root / "solutions" / jobFolderName / "hidden.toml";
}
fs::path Lab::handoutFile() const { return course.root / "handouts" / (folderName + ".md"); }
fs::path Lab::datasetFolder() const { return course.root / "data/sets" / jobName(); }

fs::path Lab::generatorFile() const {
  return course.root / "data" / (replaced(jobName(), "-", "_") + ".py");
}

Lab loadLab(const Course& course, const std::string& name) {
  Lab lab{.course = course, .folderName = folderOf(course, name)};
  lab.name = nameIn(lab.folderName);
  lab.number = std::stoi(lab.folderName);
  const TomlValue file = readToml(lab.folder() / "lab.toml", 1);
  checkedWord(lab.name, file);
  readSettings(file, lab);
  readAllCases(readJob(file, lab), lab);
  for (const TomlValue& table : file.listAt("budget"))
    lab.budgets.push_back(readBudget(table, lab));
  for (const TomlValue& table : file.listAt("rule")) lab.rules.push_back(readRule(table, lab));
  if (lab.language == Lab::Language::opencl && !(lab.budgets.empty() && lab.rules.empty())) {
    file.at("language").fail("OpenCL has no counters, so no budgets or rules");
  }
  lab.version = versionOf(lab);
  return lab;
}

}  // namespace gpulab
