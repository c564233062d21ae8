#pragma once

#include <vector>

#include "autograder/judge/case_run.h"

namespace gpulab {

// Downwards, so that a near miss never shows as full marks.
double inHundredths(double points);
// The same, but full marks need not be a whole number of hundredths.
double roundedScore(double points, double most);

// The share of a budget's points: 1 up to `limit`, 0 from `zero`, and falling with the logarithm
// in between.
double budgetShare(double value, double limit, double zero);

// Sets the result's status, cases, budgets and score. Its broken rules are set already.
void score(const Lab& lab, const std::vector<CaseRun>& runs, const std::vector<Budget>& budgets,
           LabResult& result);

}  // namespace gpulab
