#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "autograder/lab/lab.h"

namespace gpulab {

// The file in which students write their own tests, starting from the lab's example.
std::filesystem::path exampleTestsFile(const Lab& lab);

// The error, if those tests do not build or the solution fails them.
std::optional<std::string> exampleTestsError(const Lab& lab);

}  // namespace gpulab
