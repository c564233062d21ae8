#pragma once

#include <string>

#include "autograder/judge/result.h"
#include "autograder/report/style.h"

namespace gpulab {

// How a result's text ends: a row for each part of the score, and a line with the status.
std::string verdictText(const LabResult& result, Style style);

// A measure or its limit, to three digits or as a whole number.
std::string amountText(double value);

}  // namespace gpulab
