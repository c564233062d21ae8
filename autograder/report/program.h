#pragma once

#include <string>

#include "autograder/execute/program.h"
#include "autograder/report/findings.h"

namespace gpulab {

// What `gpulab run --json` writes. `run` is null if the program did not build.
void writeProgramJson(const std::filesystem::path& file, const BuildStep& build,
                      const ProgramRun* run);
// The same without `kernels`, which may have millions of entries.
std::string programJson(const BuildStep& build, const ProgramRun* run);

// The text of each file that the report names.
Sources sourcesOf(const device::Report& report);
// What a page shows beside programJson().
std::string exhibitsJson(const Sources& sources);

// Prints the findings, and the counters if asked, on stderr. Returns the command's exit status.
int printProgramRun(const ProgramRun& run, bool profile);

}  // namespace gpulab
