#include "autograder/execute/emulation.h"

#include <algorithm>

#include "autograder/toolchain/toolchain.h"
#include "support/format.h"

namespace gpulab {
namespace {

Command deviceCommand(const device::Client& client, const std::optional<Confinement>& confinement) {
  Command command{
      .arguments = client.deviceArguments(), .output = Output::merge, .confinement = confinement};
  command.arguments.insert(command.arguments.begin(), buildFolder() / device::kDeviceProgram);
  for (const int descriptor : client.deviceDescriptors()) {
    command.descriptors[descriptor] = descriptor;
  }
  if (command.confinement) command.confinement->write.clear();
  return command;
}

bool isSameMistake(const Finding& one, const Finding& other) {
  if (one.kind != other.kind || one.severity != other.severity) return false;
  return std::ranges::is_permutation(one.locations, other.locations, {}, &Location::line,
                                     &Location::line);
}

}  // namespace

Emulation::Emulation(device::Options options, const std::optional<Confinement>& confinement)
    : process_(deviceCommand(client_, confinement)) {
  const Toolchain& tools = toolchain();
  options.libraryFolders.emplace_back("/usr/include");
  options.libraryFolders.push_back(tools.cudaInclude);
  // nvcc names its headers by way of its own folder: bin/../targets/.
  options.libraryFolders.push_back(tools.nvcc.parent_path());
  if (!tools.pinned.empty()) options.libraryFolders.push_back(tools.pinned);
  client_.start(options);
}

Outcome Emulation::run(Command program, std::chrono::milliseconds patience) {
  const std::string setting = client_.runnerEnvironment();
  const std::size_t equals = setting.find('=');
  program.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  for (const int descriptor : client_.runnerDescriptors()) {
    program.descriptors[descriptor] = descriptor;
  }
  Outcome outcome = runProcess(program);
  const bool endedByItself = outcome.end <= Outcome::End::signalled;
  client_.finish(endedByItself ? patience : std::chrono::milliseconds{0});
  return outcome;
}

MachineFault Emulation::fault(const device::DeviceError& error) {
  if (!process_.endsWithin(std::chrono::seconds{1})) process_.stop();
  const Outcome& outcome = process_.wait();
  return MachineFault(formatted("the emulator failed ({}): it {}\n{}", error.what(), outcome.reason,
                                outcome.output));
}

void mergeDebugFindings(std::vector<Finding>& findings, const std::vector<Finding>& debug,
                        Finding::Kind hiddenKind) {
  std::vector<Finding> hidden;
  for (const Finding& named : debug) {
    if (named.kind == Finding::Kind::hang) continue;  // It ran under limits of its own.
    const auto known = std::ranges::find_if(
        findings, [&](const Finding& finding) { return isSameMistake(finding, named); });
    if (known != findings.end()) {
      *known = named;
    } else if (named.kind == hiddenKind) {
      hidden.push_back(named);
    }
  }
  if (std::ranges::contains(findings, hiddenKind, &Finding::kind)) return;
  // They come first, since they may be the cause of the rest.
  findings.insert(findings.begin(), hidden.begin(), hidden.end());
}

void renameLocations(device::Report& report,
                     const std::function<std::string(const std::string&)>& newName) {
  const auto rename = [&](Location& location) {
    if (location.file.empty()) return;
    location.file = newName(location.file);
    // NVRTC puts the current folder before a program's name, though there is no such file.
    for (const auto& [name, source] : report.runTimeSources) {
      if (location.file.ends_with('/' + name)) location.file = name;
    }
  };
  for (Finding& finding : report.findings) std::ranges::for_each(finding.locations, rename);
  for (LineProfile& line : report.lines) rename(line.location);
}

bool isError(const Finding& finding) { return finding.severity == Finding::Severity::error; }

}  // namespace gpulab
