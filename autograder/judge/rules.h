#pragma once

#include <cstdint>
#include <vector>

#include "autograder/judge/case_run.h"

namespace gpulab {

enum class Coverage : std::uint8_t { allCases, someCases };

// The lab's rules and those of every lab, on runs of the emulator. A rule that costs a case fails
// it in `runs`. A rule about the lab as a whole needs all its cases.
std::vector<BrokenRule> applyRules(const Submission& submission, const CaseRunner& runner,
                                   std::vector<CaseRun>& runs, Coverage coverage);

}  // namespace gpulab
