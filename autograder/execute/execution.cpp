#include "autograder/execute/execution.h"

#include <algorithm>

#include "autograder/execute/case_buffers.h"
#include "autograder/execute/emulation.h"
#include "autograder/execute/findings.h"
#include "autograder/execute/limits.h"
#include "autograder/execute/run_time_source.h"

namespace gpulab {
namespace {

Execution runNatively(const Submission& submission, const Case& testCase, const Dataset& dataset,
                      Command command) {
  CaseBuffers buffers(submission, testCase, dataset, nullptr);
  buffers.sheet().attachTo(command);
  Execution execution{.outcome = runProcess(command)};
  buffers.collect(execution);
  buffers.addDamage(execution);
  if (submission.lab().language == Lab::Language::opencl) {
    for (Finding& finding : execution.report.findings) {
      finding.detail += finding.detail.empty() ? "" : " ";
      finding.detail +=
          "That is the buffer's name in host.cpp: your kernel gets it as one of its pointers, "
          "perhaps under another name.";
    }
  }
  return execution;
}

Execution runEmulated(Emulation& emulation, CaseBuffers& buffers, Command command,
                      Attempt attempt) {
  buffers.sheet().attachTo(command);
  Execution execution{.outcome = emulation.run(command, command.limits.wallTime)};
  buffers.collect(execution);
  const std::size_t earlier = attempt.debug ? emulation.device().report().findings.size() : 0;
  if (execution.returned()) buffers.checkOutputsAreDefined();
  execution.report = emulation.device().report();
  execution.undefinedOutput = attempt.debug && execution.report.findings.size() > earlier;
  buffers.addDamage(execution);
  return execution;
}

void useStudentsNames(const Submission& submission, Execution& execution) {
  device::Report& report = execution.report;
  renameLocations(report, [&](const std::string& file) { return submission.plainName(file); });
  const std::string file = submission.lab().fileName();
  locateRunTimeSources(report, file, submission.source());
  std::string& output = execution.outcome.output;
  output = withRunTimeErrorsLocated(output, report, file, submission.source());
}

}  // namespace

bool Execution::ranOutOfTime() const {
  return outcome.end == Outcome::End::wallTime || outcome.end == Outcome::End::cpuTime ||
         std::ranges::contains(report.findings, Finding::Kind::hang, &Finding::kind);
}

Execution execute(const Submission& submission, const Case& testCase, const Dataset& dataset,
                  Attempt attempt) {
  const ScratchFolder scratch;
  Command command = submission.command(scratch.path());
  command.limits = hostLimits(submission, testCase, attempt);
  if (attempt.buildOnly) command.arguments.emplace_back("--build-only");
  if (!submission.isEmulated()) return runNatively(submission, testCase, dataset, command);

  device::Options options = deviceLimits(submission.lab(), testCase, attempt);
  options.programs = {command.arguments[0]};
  if (attempt.debug) options.replacementPtx = {submission.debugPtx()};
  Emulation emulation(options, command.confinement);
  try {
    CaseBuffers buffers(submission, testCase, dataset, &emulation.device());
    Execution execution = runEmulated(emulation, buffers, command, attempt);
    useStudentsNames(submission, execution);
    return execution;
  } catch (const device::DeviceError& error) {
    throw emulation.fault(error);
  }
}

}  // namespace gpulab
