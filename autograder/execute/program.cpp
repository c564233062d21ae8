#include "autograder/execute/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "autograder/execute/emulation.h"
#include "autograder/lab/faults.h"
#include "autograder/process/resources.h"
#include "autograder/process/system.h"
#include "autograder/toolchain/source.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

constexpr std::uint64_t kCompilerBytes = 700 << 20;
constexpr std::uint64_t kRehearsalInstructions = 1'000'000;

fs::path objectOf(fs::path source) { return source.replace_extension(".o"); }

std::string extensionFor(const fs::path& file) {
  std::string extension = lowerCase(file.extension());
  if (extension == ".cu" || extension == ".c") return extension;
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return ".cpp";
  throw std::invalid_argument(formatted(
      "{} is not a .cu, .cpp or .c file. A program's own arguments go after `--`.", file.string()));
}

bool isDeviceLinkFlag(const std::string& flag) {
  return flag == "-rdc=true" || flag == "--relocatable-device-code=true";
}

bool needsDeviceLinking(const std::vector<fs::path>& units, const BuildStep& step) {
  if (units.size() < 2 || !step.succeeded) return false;
  return step.diagnostics.contains("is treated as a static definition") ||
         std::ranges::any_of(
             units, [](const fs::path& unit) { return callsOtherFiles(readFile(objectOf(unit))); });
}

bool ranCodeWithLocalArrays(const device::Report& report) {
  std::map<std::string, std::set<unsigned>> linesByFile;
  for (const LineProfile& line : report.lines) {
    linesByFile[line.location.file].insert(line.location.line);
  }
  return std::ranges::any_of(linesByFile, [](const auto& entry) {
    const auto& [file, lines] = entry;
    if (file.starts_with(toolchain().cudaInclude.string()) || !fs::is_regular_file(file))
      return false;
    return declaresLocalArray(decodeText(readFile(file)), *lines.rbegin());
  });
}

bool usesTemplateLibraries(const fs::path& unit) {
  const std::string object = readFile(objectOf(unit));
  return std::ranges::any_of(deviceSourceFiles(object), [](const std::string& file) {
    return file.contains("/cub/") || file.contains("/thrust/") || file.contains("/cuda/__") ||
           file.contains("/cuda/std/") || file.contains("/cooperative_groups") ||
           file.contains("/boost/");
  });
}

// Compiling heavy headers again takes seconds, so that needs a reason.
bool isWorthRehearsing(const std::vector<fs::path>& units, const device::Report& report) {
  if (report.launches.empty()) return false;
  const bool wantsNames = std::ranges::any_of(report.findings, [](const Finding& finding) {
    return finding.kind == Finding::Kind::outOfBounds || finding.kind == Finding::Kind::race ||
           finding.kind == Finding::Kind::uninitialized ||
           finding.kind == Finding::Kind::misaligned;
  });
  return wantsNames || std::ranges::none_of(units, usesTemplateLibraries) ||
         ranCodeWithLocalArrays(report);
}

// A rehearsal that took another path says nothing of the real run.
bool startsAlike(const device::Report& real, const device::Report& rehearsal) {
  const auto shape = [](const device::LaunchRecord& launch) {
    return std::tuple(launch.profile.name, launch.profile.grid.count(),
                      launch.profile.block.count());
  };
  auto rehearsed = rehearsal.launches.all();
  return std::ranges::mismatch(real.launches.all(), rehearsed, {}, shape, shape).in2 ==
         rehearsed.end();
}

}  // namespace

Program::Program(const std::vector<std::string>& files, std::vector<std::string> compileFlags,
                 std::vector<std::string> linkFlags)
    : compiler_{.scratch = scratch_.path(), .flags = std::move(compileFlags)},
      linkFlags_(std::move(linkFlags)) {
  for (const std::string& file : files) addUnit(file);
}

void Program::addUnit(const std::string& file) {
  const std::string stem = formatted("unit{}", units_.size());
  const fs::path copy = scratch_.path() / (stem + extensionFor(file));
  aliases_.emplace_back(copy, file);
  const std::string text = decodeText(readFile(file));
  if (isPlainName(file)) {
    writeSource(copy, file, text);
  } else {
    writeFile(copy, text);
  }

  fs::path folder = fs::absolute(file).parent_path();
  if (!isPlainName(folder.string())) {
    const fs::path link = scratch_.path() / (stem + "-folder");
    fs::create_directory_symlink(folder, link);
    aliases_.emplace_back(link, folder);
    folder = link;
  }
  compiler_.flags.insert(compiler_.flags.end(), {"-Xcompiler", "-iquote," + folder.string()});
  units_.push_back(copy);
}

BuildStep Program::build() {
  BuildStep step = compileUnits();
  if (needsDeviceLinking(units_, step)) {
    compiler_.flags.emplace_back("-rdc=true");
    step = compileUnits();
  }
  if (step.succeeded) {
    std::vector<std::string> inputs;
    inputs.reserve(units_.size());
    for (const fs::path& unit : units_) inputs.push_back(objectOf(unit));
    if (std::ranges::any_of(compiler_.flags, isDeviceLinkFlag)) {
      const fs::path object = scratch_.path() / "device-link.o";
      step.diagnostics += compiler_.linkDeviceCode(inputs, object).diagnostics;
      inputs.push_back(object);
    }
    inputs.insert(inputs.end(), linkFlags_.begin(), linkFlags_.end());
    const BuildStep link = compiler_.link(inputs, command({}).arguments[0], Target::emulator);
    step = {link.succeeded, step.diagnostics + link.diagnostics};
  }
  step.diagnostics = withUsersNames(step.diagnostics);
  return step;
}

BuildStep Program::compileUnits() {
  std::vector<BuildStep> steps(units_.size());
  forEachInParallel(units_.size(), usableResources().parallelJobs(kCompilerBytes),
                    [&](std::size_t i) {
                      const fs::path& source = units_[i];
                      steps[i] = compiler_.compile(source, objectOf(source), Target::emulator);
                    });
  BuildStep all{.succeeded = true};
  for (const BuildStep& step : steps) {
    all = {all.succeeded && step.succeeded, all.diagnostics + step.diagnostics};
  }
  return all;
}

Command Program::command(const std::vector<std::string>& arguments) const {
  Command command{.arguments = {scratch_.path() / "program"}, .environment = currentEnvironment()};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

ProgramRun Program::run(const std::vector<std::string>& arguments, bool checks) {
  Command program = command(arguments);
  program.output = Output::passThrough;
  ProgramRun run;
  {
    Emulation emulation({.checks = checks, .programs = {program.arguments[0]}}, std::nullopt);
    try {
      run.outcome = emulation.run(program, 24h);
      run.report = emulation.device().report();
    } catch (const device::DeviceError& error) {
      throw emulation.fault(error);
    }
  }
  const auto usersName = [&](const std::string& file) { return displayPath(withUsersNames(file)); };
  renameLocations(run.report, usersName);
  if (checks && isWorthRehearsing(units_, run.report) && !whyCannotConfine()) {
    device::Report debug = rehearse(arguments);
    renameLocations(debug, usersName);
    if (startsAlike(run.report, debug)) mergeDebugFindings(run.report.findings, debug.findings);
  }
  return run;
}

// Runs the start of the program again from -G PTX. The sandbox lets it change nothing. Nothing
// comes back if it reads its standard input, which cannot be repeated.
device::Report Program::rehearse(const std::vector<std::string>& arguments) {
  Command program = command(arguments);
  device::Options options{.instructionLimit = kRehearsalInstructions,
                          .programs = {program.arguments[0]}};
  for (const fs::path& unit : units_) {
    if (unit.extension() != ".cu") continue;
    options.replacementPtx.push_back(compiler_.debugPtx(unit));
    if (!hasSameKernels(readFile(objectOf(unit)), options.replacementPtx.back())) return {};
  }
  Confinement readOnly{.read = {"/", fs::current_path()}, .execute = toolchain().folders()};
  readOnly.execute.insert(readOnly.execute.end(), {scratch_.path(), buildFolder()});
  for (const std::string& argument : arguments) {
    std::error_code notAFile;
    if (fs::is_regular_file(argument, notAFile)) readOnly.read.push_back(fs::absolute(argument));
  }
  program.confinement = readOnly;
  program.limits = {.wallTime = 10s, .cpuTime = 1s, .outputBytes = 16 << 20};
  writeFile(scratch_.path() / "input", "\n");
  const OwnedDescriptor input(open((scratch_.path() / "input").c_str(), O_RDONLY | O_CLOEXEC));
  program.descriptors[STDIN_FILENO] = input.number();
  try {
    Emulation emulation(options, std::nullopt);
    emulation.run(program, 10s);
    if (lseek(input.number(), 0, SEEK_CUR) != 0) return {};
    return emulation.device().report();
  } catch (const device::DeviceError&) {
    return {};  // The real run's findings stand.
  }
}

std::string Program::withUsersNames(std::string text) const {
  for (const auto& [ours, theirs] : aliases_) text = replaced(text, ours, theirs);
  return text;
}

}  // namespace gpulab
