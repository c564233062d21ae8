#pragma once

// Builds the programs that belong to the course. Each is kept in the cache under a name that
// derives from its sources, and throws CourseFault or MachineFault.

#include <filesystem>
#include <string>
#include <vector>

#include "autograder/lab/lab.h"
#include "autograder/toolchain/compiler.h"

namespace gpulab {

std::filesystem::path runnerObject(std::string_view name);  // "cuda.o"
// Joins a CUDA runner to the student's functions.
std::filesystem::path glueObject(const Lab& lab);
std::filesystem::path referenceProgram(const Lab& lab);
// The lab's host program inside a runner. It builds the student's kernels when it starts.
std::filesystem::path openClRunner(const Lab& lab);

// What a file of this lab is compiled and linked with.
std::vector<std::string> compileFlagsOf(const Lab& lab, const std::filesystem::path& courseHeaders);
std::vector<std::string> linkFlagsOf(const Lab& lab);

}  // namespace gpulab
