#pragma once

#include <string>

#include "autograder/judge/result.h"
#include "autograder/report/style.h"

namespace gpulab {

// A table of the GPU's cases, with its times and rates beside the CPU reference's.
std::string timingsText(const LabResult& result, Style style);

}  // namespace gpulab
