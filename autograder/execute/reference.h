#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "autograder/data/dataset.h"

namespace gpulab {

// The CPU reference's results by output, with one part for each call.
struct ReferenceResults {
  std::map<std::string, std::string> outputs;     // the checked elements, of referenceElement()
  std::map<std::string, std::string> magnitudes;  // doubles, where the tolerance uses them
  double milliseconds = 0;                        // for all calls
};

Element referenceElement(const Argument& output);

// Throws CourseFault if it crashes or overruns a buffer.
ReferenceResults runReference(const Lab& lab, const std::filesystem::path& program,
                              const Case& testCase, const Dataset& dataset);

// One call's part of an input.
std::string_view inputOf(const Dataset& dataset, const Argument& input, const Case& testCase,
                         std::size_t call);

}  // namespace gpulab
