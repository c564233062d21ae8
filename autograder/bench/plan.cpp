#include "autograder/bench/plan.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "autograder/lab/reading.h"
#include "autograder/lab/sizes.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::bench {
namespace {

std::vector<std::string> parametersOf(const Case& size) {
  return size.numbers | std::views::keys | std::ranges::to<std::vector>();
}

void readSizes(const TomlValue& file, Lab& lab) {
  const TomlValue* defaults = file.find("defaults");
  lab.cases.clear();
  readCases(file, defaults != nullptr ? *defaults : TomlValue{}, false, lab);
  if (lab.cases.empty()) file.fail("a benchmark needs a [[case]]");
  for (const Case& size : lab.cases) {
    if (size.sweep || !size.files.empty() || size.entry != lab.cases[0].entry) {
      throw CourseFault(size.place,
                        "a benchmark's cases each make one call of the same function, "
                        "with no `files`");
    }
  }
  if (lab.entryOf(lab.cases[0]).hasChecker())
    file.fail("a benchmark compares samples of the outputs, which a checker cannot judge");
}

void derive(const BenchPlan& plan, Case& size) {
  for (const auto& [name, expression] : plan.derived)
    size.numbers[name] = expression.evaluate(size.numbers);
}

void readDerived(const TomlValue& table, BenchPlan& plan) {
  const std::vector<std::string> known = parametersOf(plan.lab.cases[0]);
  table.allowOnly(known);
  for (const std::string& name : known) {
    if (const auto expression = readExpressionAt(table, name))
      plan.derived.emplace(name, *expression);
  }
  for (Case& size : plan.lab.cases) derive(plan, size);
}

FixedFill readFixedFill(const TomlValue& table, const Lab& lab) {
  table.allowOnly({"at", "period"});
  FixedFill fill{readExpression(table.at("at")), readExpressionAt(table, "period")};
  for (const Case& size : lab.cases) {
    Variables numbers = size.numbers;
    numbers["i"] = 0;
    fill.at.evaluate(numbers);  // Names a misspelt parameter now, and not on the GPU.
    if (fill.period && !(fill.period->evaluate(size.numbers) >= 1))
      table.fail("a period must be at least 1");
  }
  return fill;
}

Fill readFill(const TomlValue& table, const Argument& input, const Lab& lab) {
  if (table.find("at") != nullptr) return readFixedFill(table, lab);
  table.allowOnly({"from", "to", "repeats", "sorted"});
  RandomFill fill{readExpression(table.at("from")), readExpression(table.at("to")),
                  table.booleanAt("repeats", true), table.booleanAt("sorted", false)};
  for (const Case& size : lab.cases) {
    const double from = fill.from.evaluate(size.numbers);
    const double to = fill.to.evaluate(size.numbers);
    if (from <= to && input.element.holds(from) && input.element.holds(to)) continue;
    table.fail(formatted("{} to {} is not a valid range of `{}`", from, to, input.type));
  }
  return fill;
}

void readInputs(const TomlValue& table, BenchPlan& plan) {
  std::vector<std::string> names;
  for (const Argument& argument : plan.lab.entryOf(plan.lab.cases[0]).arguments) {
    if (!argument.isInput()) continue;
    names.push_back(argument.name);
    plan.inputs[argument.name] = readFill(table.at(argument.name), argument, plan.lab);
  }
  table.allowOnly(names);
}

std::vector<std::string> readShrinking(const TomlValue& file, const Case& size) {
  const std::vector<std::string> known = parametersOf(size);
  for (const TomlValue& name : file.at("shrink").list()) name.choice(known);
  if (file.at("shrink").list().empty()) file.at("shrink").fail("name at least one parameter");
  return file.textsAt("shrink");
}

Peer readPeer(const TomlValue& table, const Course& course) {
  table.allowOnly({"name", "file", "libraries"});
  Peer peer{table.at("name").text(), course.root / table.at("file").text()};
  for (const TomlValue& library : table.listAt("libraries"))
    peer.libraries.push_back(checkedWord(library.text(), library));
  // Students have no solutions/.
  const bool mayLack =
      table.at("file").text().starts_with("solutions/") && !exists(course.root / "solutions");
  if (!mayLack && !exists(peer.file)) table.at("file").fail("there is no such file");
  return peer;
}

void shrink(const BenchPlan& plan, Case& size, std::uint64_t bytes) {
  const Variables asked = size.numbers;
  while (sizeOf(plan.lab, size).bytes > bytes) {
    double& largest = size.numbers.at(std::ranges::max(
        plan.shrinking, {}, [&](const std::string& name) { return size.numbers.at(name); }));
    if (largest < 4) throw MachineFault(formatted("no size of {} fits the GPU", plan.lab.name));
    // A ragged size stays ragged.
    largest = std::fmod(largest, 2) == 0 ? largest / 2 : 2 * std::floor(largest / 4) + 1;
    derive(plan, size);
  }
  if (size.numbers == asked) return;
  std::vector<std::string> sides;
  sides.reserve(plan.shrinking.size());
  for (const std::string& name : plan.shrinking) sides.push_back(numberText(size.numbers.at(name)));
  size.name += ", cut to " + joined(sides, "x");
}

}  // namespace

bool hasPlan(const Lab& lab) { return exists(lab.benchFile()); }

BenchPlan loadPlan(const Lab& lab) {
  const TomlValue file = readToml(lab.benchFile(), 1);
  file.allowOnly({"format", "shrink", "contract", "operations", "tensor_cores", "inputs",
                  "defaults", "derived", "case", "peer"});
  BenchPlan plan{.lab = lab,
                 .contract = readExpressionAt(file, "contract"),
                 .operations = readExpressionAt(file, "operations"),
                 .usesTensorCores = file.booleanAt("tensor_cores", false)};
  readSizes(file, plan.lab);
  if (const TomlValue* derived = file.find("derived")) readDerived(*derived, plan);
  readInputs(file.at("inputs"), plan);
  plan.shrinking = readShrinking(file, plan.lab.cases[0]);
  if (plan.operations) plan.operations->evaluate(plan.lab.cases[0].numbers);
  if (plan.contract) plan.contract->evaluate(plan.lab.cases[0].numbers);
  // The other lab's peers may be in another language.
  if (lab.jobFolderName != lab.folderName) return plan;
  for (const TomlValue& table : file.listAt("peer"))
    plan.peers.push_back(readPeer(table, lab.course));
  return plan;
}

void shrinkToFit(BenchPlan& plan, std::uint64_t bytes) {
  for (Case& size : std::exchange(plan.lab.cases, {})) {
    shrink(plan, size, bytes);
    if (!std::ranges::contains(plan.lab.cases, size.numbers, &Case::numbers))
      plan.lab.cases.push_back(size);
  }
}

LeastWork workOf(const BenchPlan& plan, const Case& size) {
  const Lab& lab = plan.lab;
  const std::optional<Expression>& operations = plan.operations ? plan.operations : lab.flops;
  LeastWork work{.operations = operations ? operations->evaluate(size.numbers)
                                          : static_cast<double>(sizeOf(lab, size).inputElements),
                 .onTensorCores = plan.usesTensorCores};
  for (const Argument& buffer : lab.entryOf(size).arguments) {
    if (buffer.memory != Argument::Memory::device) continue;
    if (buffer.isInput()) work.bytes += static_cast<double>(bytesOf(buffer, size));
    if (buffer.isOutput())
      work.bytes +=
          static_cast<double>(countOf(checkedShapeOf(buffer, size)) * buffer.element.size);
  }
  return work;
}

bool isWarm(const Case& size) {
  const auto warm = size.numbers.find("warm");
  return warm != size.numbers.end() && warm->second != 0;
}

}  // namespace gpulab::bench
