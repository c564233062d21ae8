#include "autograder/execute/rehearsal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "autograder/execute/emulation.h"
#include "autograder/execute/findings.h"
#include "autograder/toolchain/source.h"
#include "autograder/toolchain/toolchain.h"
#include "support/descriptor.h"
#include "support/files.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

// In warp instructions. A glance costs less than the compiler does.
constexpr std::uint64_t kGlance = 5'000'000;
constexpr std::uint64_t kCloseLook = 200'000'000;

bool ranCodeWithLocalArrays(const device::Report& report) {
  std::map<std::string, unsigned> lastLines;
  for (const LineProfile& line : report.lines) {
    unsigned& last = lastLines[line.location.file];
    last = std::max(last, line.location.line);
  }
  return std::ranges::any_of(lastLines, [](const auto& entry) {
    const auto& [file, lastLine] = entry;
    return !file.starts_with(toolchain().cudaInclude.string()) && fs::is_regular_file(file) &&
           declaresLocalArray(decodeText(readFile(file)), lastLine);
  });
}

bool startsAlike(const device::Report& real, const device::Report& rehearsal) {
  const auto shape = [](const device::LaunchRecord& launch) {
    return std::tuple(launch.profile.name, launch.profile.grid.count(),
                      launch.profile.block.count());
  };
  auto rehearsed = rehearsal.launches.all();
  return std::ranges::mismatch(real.launches.all(), rehearsed, {}, shape, shape).in2 ==
         rehearsed.end();
}

Confinement readOnly(const Command& program) {
  Confinement confinement{.read = {"/", fs::current_path()}, .execute = toolchain().folders()};
  confinement.execute.insert(confinement.execute.end(),
                             {fs::path(program.arguments[0]).parent_path(), buildFolder()});
  for (const std::string& argument : program.arguments) {
    std::error_code notAFile;
    if (fs::is_regular_file(argument, notAFile)) confinement.read.push_back(fs::absolute(argument));
  }
  return confinement;
}

}  // namespace

bool namesHeavyLibrary(std::string_view text) {
  return std::ranges::any_of(
      std::array{"cub/", "thrust/", "cuda/__", "cuda/std/", "cooperative_groups", "boost/"},
      [&](const char* library) { return text.contains(library); });
}

bool needsRehearsal(const device::Report& report) {
  return std::ranges::any_of(report.findings, isAboutAnArray) || ranCodeWithLocalArrays(report);
}

std::optional<device::Report> runRehearsal(Command program, std::vector<std::string> debugPtx,
                                           const ProgramRun& real) {
  const bool isNeeded = needsRehearsal(real.report);
  const auto hostTime =
      1s + std::chrono::ceil<std::chrono::milliseconds>(isNeeded ? 2 * real.outcome.cpuTime : 0s);
  program.limits = {.wallTime = 20s + hostTime, .cpuTime = hostTime, .outputBytes = 16 << 20};
  program.confinement = readOnly(program);
  const TemporaryFolder folder;
  writeFile(folder.path() / "input", "\n");
  const OwnedDescriptor input(open((folder.path() / "input").c_str(), O_RDONLY | O_CLOEXEC));
  program.descriptors[STDIN_FILENO] = input.number();
  try {
    Emulation emulation({.instructionLimit = isNeeded ? kCloseLook : kGlance,
                         .programs = {program.arguments[0]},
                         .replacementPtx = std::move(debugPtx)},
                        std::nullopt);
    emulation.run(program, program.limits.wallTime);
    device::Report report = emulation.device().report();
    const bool readInput = lseek(input.number(), 0, SEEK_CUR) != 0;
    if (readInput || !startsAlike(real.report, report)) return std::nullopt;
    return report;
  } catch (const device::DeviceError&) {
    return std::nullopt;  // The real run's findings stand.
  }
}

}  // namespace gpulab
