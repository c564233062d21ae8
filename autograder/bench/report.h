#pragma once

// The forms of a benchmark's results. All are safe to print.

#include <string>
#include <vector>

#include "autograder/bench/verdicts.h"

namespace gpulab::bench {

// Markdown that also reads well in a terminal: the head once, and then each lab's rows.
std::string tableHead(bool withStudent);
std::string tableRows(const LabTimes& times, bool withStudent);
// Why a time is missing or is not to be believed, one line each.
std::string remarks(const LabTimes& times);

// Each program at each lab's largest size, under the GPU's two limits.
std::string rooflineSvg(const std::vector<LabTimes>& labs, const Peaks& peaks,
                        const std::string& gpu);

}  // namespace gpulab::bench
