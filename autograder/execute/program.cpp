#include "autograder/execute/program.h"

#include <algorithm>

#include "autograder/execute/emulation.h"
#include "autograder/execute/findings.h"
#include "autograder/execute/rehearsal.h"
#include "autograder/execute/run_time_source.h"
#include "autograder/lab/faults.h"
#include "autograder/process/resources.h"
#include "autograder/toolchain/diagnostics.h"
#include "autograder/toolchain/object.h"
#include "autograder/toolchain/source.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::hours kPatience{24};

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

unsigned compilersAtOnce() { return usableResources().parallelJobs(kCompilerBytes); }

}  // namespace

fs::path Program::Unit::objectFile() const { return fs::path(copy).replace_extension(".o"); }

Program::Program(const std::vector<std::string>& files, ProgramSettings settings)
    : settings_(std::move(settings)),
      compiler_{.scratch = scratch_.path(), .flags = settings_.compileFlags} {
  for (const std::string& file : files) addUnit(file);
}

void Program::addUnit(const std::string& file) {
  const std::string stem = formatted("unit{}", units_.size());
  const fs::path copy = scratch_.path() / (stem + extensionFor(file));
  const Unit& unit = units_.emplace_back(file, decodeText(readFile(file)), copy);
  aliases_.emplace_back(copy, file);
  if (isPlainName(file)) {
    writeSource(copy, file, unit.text);
  } else {
    writeFile(copy, unit.text);
  }

  fs::path folder = fs::absolute(file).parent_path();
  if (!isPlainName(folder.string())) {
    const fs::path link = scratch_.path() / (stem + "-folder");
    fs::create_directory_symlink(folder, link);
    aliases_.emplace_back(link, folder);
    folder = link;
  }
  compiler_.flags.insert(compiler_.flags.end(), {"-Xcompiler", "-iquote," + folder.string()});
}

BuildStep Program::build() {
  BuildStep step = compileUnits();
  if (needsDeviceLinking(step)) {
    compiler_.flags.emplace_back("-rdc=true");
    step = compileUnits();
  }
  if (step.succeeded) {
    const BuildStep linking = link();
    step = {linking.succeeded, step.diagnostics + linking.diagnostics};
  }
  step.diagnostics = withUsersNames(step.diagnostics);
  for (const Unit& unit : units_) {
    step.diagnostics = quotingSource(step.diagnostics, unit.name, unit.text);
  }
  return step;
}

BuildStep Program::compileUnits() {
  std::vector<BuildStep> steps(units_.size());
  std::vector<std::function<void()>> tasks;
  tasks.reserve(units_.size());
  for (std::size_t i = 0; i < units_.size(); ++i) {
    tasks.emplace_back([&, i] {
      Unit& unit = units_[i];
      steps[i] = compiler_.compile(unit.copy, unit.objectFile(), Target::emulator);
      if (steps[i].succeeded) unit.object = readFile(unit.objectFile());
    });
  }
  // Cores that are left over make the -G PTX that will probably be wanted.
  const unsigned jobs = compilersAtOnce();
  for (Unit& unit : units_) {
    unit.debugPtx.reset();
    const bool isWanted = settings_.debug || (wantsRehearsal() && !namesHeavyLibrary(unit.text));
    if (!isWanted || !unit.isCuda() || tasks.size() >= jobs) continue;
    tasks.emplace_back([&] { unit.debugPtx = compiler_.debugPtx(unit.copy); });
  }
  forEachInParallel(tasks.size(), jobs, [&](std::size_t i) { tasks[i](); });

  BuildStep all{.succeeded = std::ranges::all_of(steps, &BuildStep::succeeded)};
  for (const BuildStep& step : steps) all.diagnostics += step.diagnostics;
  return all;
}

bool Program::needsDeviceLinking(const BuildStep& compiling) const {
  if (units_.size() < 2 || !compiling.succeeded) return false;
  return compiling.diagnostics.contains("is treated as a static definition") ||
         std::ranges::any_of(units_, callsOtherFiles, &Unit::object);
}

BuildStep Program::link() {
  std::vector<std::string> inputs;
  inputs.reserve(units_.size());
  for (const Unit& unit : units_) inputs.push_back(unit.objectFile());
  std::string diagnostics;
  if (std::ranges::any_of(compiler_.flags, isDeviceLinkFlag)) {
    const fs::path object = scratch_.path() / "device-link.o";
    diagnostics = compiler_.linkDeviceCode(inputs, object).diagnostics;
    inputs.push_back(object);
  }
  inputs.insert(inputs.end(), settings_.linkFlags.begin(), settings_.linkFlags.end());
  const BuildStep step = compiler_.link(inputs, command({}).arguments[0], Target::emulator);
  return {step.succeeded, diagnostics + step.diagnostics};
}

// For each .cu file. Nothing if it cannot stand in for the optimised code.
std::optional<std::vector<std::string>> Program::debugPtx() {
  forEachInParallel(units_.size(), compilersAtOnce(), [&](std::size_t i) {
    Unit& unit = units_[i];
    if (!unit.debugPtx && hasDeviceCode(unit.object)) unit.debugPtx = compiler_.debugPtx(unit.copy);
  });
  std::vector<std::string> all;
  for (const Unit& unit : units_) {
    if (!unit.isCuda()) continue;
    if (!hasSameKernels(unit.object, all.emplace_back(unit.debugPtx.value_or(""))))
      return std::nullopt;
  }
  return all;
}

Command Program::command(const std::vector<std::string>& arguments) const {
  Command command{.arguments = {scratch_.path() / "program"}, .environment = currentEnvironment()};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

ProgramRun Program::run(const std::vector<std::string>& arguments) {
  Command program = command(arguments);
  program.output = Output::passThrough;
  device::Options options{.checks = settings_.checks, .programs = {program.arguments[0]}};
  if (settings_.debug) {
    const std::optional<std::vector<std::string>> ptx = debugPtx();
    if (!ptx) throw std::invalid_argument("with -G this program's kernels do not compile alike");
    options.replacementPtx = *ptx;
  }
  Emulation emulation(options, std::nullopt);
  try {
    ProgramRun run{emulation.run(program, kPatience), emulation.device().report()};
    useUsersNames(run.report);
    return run;
  } catch (const device::DeviceError& error) {
    throw emulation.fault(error);
  }
}

bool Program::rehearse(const std::vector<std::string>& arguments, ProgramRun& run) {
  if (!wantsRehearsal() || run.report.launches.empty()) return true;
  const bool isCostly = std::ranges::any_of(units_, [](const Unit& unit) {
    return std::ranges::any_of(deviceSourceFiles(unit.object), namesHeavyLibrary);
  });
  if (isCostly && !needsRehearsal(run.report)) return true;
  if (whyCannotConfine()) return false;
  const std::optional<std::vector<std::string>> ptx = debugPtx();
  std::optional<device::Report> debug =
      ptx ? runRehearsal(command(arguments), *ptx, run) : std::nullopt;
  if (!debug) return false;
  useUsersNames(*debug);
  mergeDebugFindings(run.report.findings, debug->findings);
  return true;
}

std::string Program::withUsersNames(std::string text) const {
  for (const auto& [ours, theirs] : aliases_) text = replaced(text, ours, theirs);
  return text;
}

void Program::useUsersNames(device::Report& report) const {
  renameLocations(report,
                  [&](const std::string& file) { return displayPath(withUsersNames(file)); });
  for (const Unit& unit : units_) locateRunTimeSources(report, displayPath(unit.name), unit.text);
}

}  // namespace gpulab
