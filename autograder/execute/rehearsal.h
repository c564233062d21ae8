#pragma once

// A program's second run, from -G PTX, which knows the arrays' names and has the overruns that
// optimising removes.

#include <optional>
#include <string_view>

#include "autograder/execute/program.h"

namespace gpulab {

// Whether the text names a library, such as CUB, whose headers take seconds to compile.
bool namesHeavyLibrary(std::string_view text);

// Whether the run has a finding that wants names, or ran code that has an array of its own.
bool needsRehearsal(const device::Report& report);

// The sandbox lets the program change nothing, and its output is dropped. Nothing comes back if it
// reads its standard input, which cannot be repeated, or takes another path than the real run.
std::optional<device::Report> runRehearsal(Command program, std::vector<std::string> debugPtx,
                                           const ProgramRun& real);

}  // namespace gpulab
