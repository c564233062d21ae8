#pragma once

// How much one case may use. Limits grow with its size, and leave room for very slow, right work.

#include "autograder/execute/execution.h"
#include "emulator/device/client.h"

namespace gpulab {

Limits hostLimits(const Submission& submission, const Case& testCase, Attempt attempt);
device::Options deviceLimits(const Lab& lab, const Case& testCase, Attempt attempt);

}  // namespace gpulab
