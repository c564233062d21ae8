#pragma once

// The OpenCL that runs a lab: the GPU's own, or PoCL in place of the emulator.

#include <filesystem>
#include <string>

#include "autograder/lab/course.h"
#include "autograder/toolchain/compiler.h"
#include "autograder/toolchain/progress.h"

namespace gpulab {

std::string poclVersion();  // "PoCL 7.1"; empty if it is not installed
// Runs `make opencl` unless the target has all that it needs.
void installOpenCl(const Course& course, Target target, const Progress& progress);
// Adds what selects the target's OpenCL, with its files in `scratch`.
void selectOpenCl(Target target, const std::filesystem::path& scratch, Environment& environment);

}  // namespace gpulab
