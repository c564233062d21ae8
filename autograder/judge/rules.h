#pragma once

#include <vector>

#include "autograder/judge/case_run.h"

namespace gpulab {

// The lab's rules and those of every lab, on runs of the emulator. A rule that costs a case fails
// it in `runs`. With `allCases` false, a rule about the lab as a whole is left out.
std::vector<BrokenRule> applyRules(const Submission& submission, const CaseRunner& runner,
                                   std::vector<CaseRun>& runs, bool allCases);

}  // namespace gpulab
