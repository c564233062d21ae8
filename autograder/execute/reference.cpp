#include "autograder/execute/reference.h"

#include "autograder/data/values.h"
#include "autograder/execute/call_sheet.h"
#include "autograder/lab/sizes.h"
#include "support/format.h"

namespace gpulab {
namespace {

std::string widened(Values values) {
  std::string doubles(values.size() * sizeof(double), '\0');
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    std::memcpy(&doubles[i * sizeof value], &value, sizeof value);
  }
  return doubles;
}

// A buffer that the reference fills.
struct Wanted {
  const Argument* output = nullptr;
  bool isMagnitude = false;
  std::size_t buffer = 0;
};

class ReferenceSheet {
 public:
  ReferenceSheet(const Case& testCase, const Dataset& dataset)
      : case_(testCase), dataset_(dataset), sheet_(testCase, false) {}

  void pass(const Argument& argument, std::size_t call) {
    if (!argument.isBuffer()) sheet_.passScalar(argument.element, scalarOf(argument, case_, call));
    if (argument.role == Argument::Role::in) {
      if (call < copiesOf(argument, case_)) {
        inputs_[&argument] = add(inputOf(dataset_, argument, case_, call));
      }
      sheet_.passBuffer(inputs_.at(&argument));
    }
    if (argument.isOutput()) passOutput(argument, call);
  }

  CallSheet& sheet() { return sheet_; }

  ReferenceResults results(const Place& source) const {
    ReferenceResults results{.milliseconds = sheet_.outcome().milliseconds};
    for (const auto& [output, isMagnitude, buffer] : wanted_) {
      if (sheet_.overrun(buffer)) {
        throw CourseFault(
            source, formatted("in case {}, it writes outside `{}`", case_.name, output->name));
      }
      const Element element = isMagnitude ? kFloat64 : referenceElement(*output);
      (isMagnitude ? results.magnitudes : results.outputs)[output->name] +=
          sheet_.contents(buffer, countOf(checkedShapeOf(*output, case_)) * element.size);
    }
    return results;
  }

 private:
  std::size_t add(std::string_view bytes) {
    return sheet_.addBuffer(sheet::Memory::host, bytes.size(), bytes);
  }

  void passOutput(const Argument& output, std::size_t call) {
    const std::uint64_t count = countOf(shapeOf(output, case_));
    const auto passWanted = [&](bool isMagnitude, std::string_view initial) {
      wanted_.push_back({&output, isMagnitude, add(initial)});
      sheet_.passBuffer(wanted_.back().buffer);
    };
    if (!output.isInput()) {
      passWanted(false, std::string(count * referenceElement(output).size, '\0'));
    } else if (output.element.isFloating()) {
      passWanted(false, widened({output.element, inputOf(dataset_, output, case_, call)}));
    } else {
      passWanted(false, inputOf(dataset_, output, case_, call));
    }
    if (hasMagnitudes(output)) passWanted(true, std::string(count * sizeof(double), '\0'));
  }

  const Case& case_;
  const Dataset& dataset_;
  CallSheet sheet_;
  std::map<const Argument*, std::size_t> inputs_;
  std::vector<Wanted> wanted_;
};

}  // namespace

Element referenceElement(const Argument& output) {
  return output.element.isFloating() ? kFloat64 : output.element;
}

ReferenceResults runReference(const Lab& lab, const std::filesystem::path& program,
                              const Case& testCase, const Dataset& dataset) {
  ReferenceSheet sheet(testCase, dataset);
  for (std::size_t call = 0; call < testCase.calls(); ++call) {
    for (const Argument& argument : lab.entryOf(testCase).arguments) sheet.pass(argument, call);
  }
  Command command{.arguments = {program},
                  .output = Output::merge,
                  .limits = {.cpuTime = std::chrono::minutes{5}, .outputBytes = 1 << 20}};
  sheet.sheet().attachTo(command);
  const Outcome outcome = runProcess(command);
  const Place source{lab.referenceFile()};
  if (!outcome.succeeded()) {
    throw CourseFault(source, formatted("in case {}, the reference {}\n{}", testCase.name,
                                        outcome.reason, outcome.output));
  }
  return sheet.results(source);
}

std::string_view inputOf(const Dataset& dataset, const Argument& input, const Case& testCase,
                         std::size_t call) {
  const Values all{input.element, dataset.inputs.at(input.name)};
  return testCase.sweep && !testCase.sweep->sharedInputs ? all.part(call, testCase.calls()).bytes
                                                         : all.bytes;
}

}  // namespace gpulab
