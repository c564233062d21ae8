#pragma once

// Whether kernels, rather than the host, made a case's results.

#include <optional>
#include <string>

#include "autograder/judge/case_run.h"

namespace gpulab {

// Whether the case has more inputs than the few partial sums that the host may finish.
bool isLarge(const Lab& lab, const Case& testCase);

bool kernelsReadInputs(const Lab& lab, const CaseRun& run);

// What shows that the host did the work, as a clause.
std::optional<std::string> evidenceOfHostWork(const Lab& lab, const CaseRun& run);

}  // namespace gpulab
