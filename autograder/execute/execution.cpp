#include "autograder/execute/execution.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "autograder/execute/call_sheet.h"
#include "autograder/execute/emulation.h"
#include "autograder/execute/limits.h"
#include "autograder/execute/reference.h"
#include "autograder/lab/sizes.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

struct PlacedBuffer {
  const Argument* argument = nullptr;
  std::size_t call = 0;
  std::size_t index = 0;      // in the sheet
  std::uint64_t address = 0;  // if it is in the emulator
};

std::vector<bool> poisonedElements(std::string_view bytes, std::size_t size) {
  std::vector<bool> poisoned(bytes.size() / size, true);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != kPoison[i % kPoison.size()]) poisoned[i / size] = false;
  }
  return poisoned;
}

// The buffers of one case: put where the runner will find them, and collected afterwards.
class CaseBuffers {
 public:
  CaseBuffers(const Submission& submission, const Case& testCase, const Dataset& dataset,
              device::Client* device)
      : case_(testCase),
        dataset_(dataset),
        device_(device),
        sheet_(testCase, submission.target() == Target::gpu) {
    std::map<const Argument*, std::size_t> latest;
    for (std::size_t call = 0; call < testCase.calls(); ++call) {
      for (const Argument& argument : submission.lab().entryOf(testCase).arguments) {
        if (!argument.isBuffer()) {
          sheet_.passScalar(argument.element, scalarOf(argument, testCase, call));
          continue;
        }
        if (call < copiesOf(argument, testCase)) latest[&argument] = place(argument, call);
        sheet_.passBuffer(latest.at(&argument));
      }
    }
  }

  CallSheet& sheet() { return sheet_; }

  void collectOutputs(Execution& execution) const {
    for (const PlacedBuffer& buffer : placed_) {
      if (!buffer.argument->isOutput()) continue;
      execution.outputs[buffer.argument->name].push_back(buffer.address != 0 ? fromEmulator(buffer)
                                                                             : fromSheet(buffer));
    }
  }

  void checkOutputsAreDefined() const {
    for (const PlacedBuffer& buffer : placed_) {
      if (buffer.address == 0 || !buffer.argument->isOutput()) continue;
      device_->checkOutput(buffer.address, checkedBytes(*buffer.argument));
    }
  }

  // The emulator watches its own buffers.
  void addDamage(std::vector<Finding>& findings) const {
    FindingLog log;
    for (const PlacedBuffer& buffer : placed_) {
      if (buffer.address != 0) continue;
      if (const std::optional<Finding> finding = damageTo(buffer)) log.add(*finding);
    }
    findings.insert(findings.end(), log.findings().begin(), log.findings().end());
  }

 private:
  std::string_view initial(const Argument& argument, std::size_t call) const {
    return argument.isInput() ? inputOf(dataset_, argument, case_, call) : "";
  }

  std::uint64_t checkedBytes(const Argument& output) const {
    return countOf(checkedShapeOf(output, case_)) * output.element.size;
  }

  std::size_t place(const Argument& argument, std::size_t call) {
    PlacedBuffer& buffer = placed_.emplace_back(&argument, call);
    const std::uint64_t size = bytesOf(argument, case_);
    if (device_ != nullptr && argument.memory == Argument::Memory::device) {
      buffer.address = device_->allocate({argument.name, size, argument.element.size,
                                          argument.role == Argument::Role::in,
                                          std::as_bytes(std::span(initial(argument, call)))});
      return buffer.index = sheet_.addEmulatorBuffer(buffer.address);
    }
    return buffer.index =
               sheet_.addBuffer(static_cast<sheet::Memory>(argument.memory), size,
                                initial(argument, call), argument.role == Argument::Role::inout);
  }

  Produced fromEmulator(const PlacedBuffer& buffer) const {
    const device::BufferContents contents = device_->read(buffer.address);
    const std::uint64_t bytes = checkedBytes(*buffer.argument);
    const unsigned size = buffer.argument->element.size;
    Produced produced{{reinterpret_cast<const char*>(contents.bytes.data()), bytes}, {}, true};
    for (const auto [begin, end] : contents.unwritten) {
      produced.unwritten.resize(bytes / size);
      for (std::uint64_t at = begin; at < std::min(end, bytes); ++at)
        produced.unwritten[at / size] = true;
    }
    return produced;
  }

  Produced fromSheet(const PlacedBuffer& buffer) const {
    Produced produced{sheet_.contents(buffer.index, checkedBytes(*buffer.argument))};
    // Poison in a narrow element is also a likely result, so it proves nothing there.
    const unsigned size = buffer.argument->element.size;
    if (size >= kPoison.size() && produced.bytes.contains(kPoison)) {
      produced.unwritten = poisonedElements(produced.bytes, size);
    }
    return produced;
  }

  std::optional<Finding> damageTo(const PlacedBuffer& buffer) const {
    const Argument& argument = *buffer.argument;
    if (const std::optional<std::int64_t> offset = sheet_.overrun(buffer.index)) {
      return Finding{
          .kind = Finding::Kind::outOfBounds,
          .message = formatted("a write outside `{}`", argument.name),
          .detail = formatted("`{}` has {}, but `{}[{}]` was overwritten.", argument.name,
                              counted(countOf(shapeOf(argument, case_)), "element"), argument.name,
                              std::floor(static_cast<double>(*offset) / argument.element.size)),
          .hint = "check each index against the size before you use it"};
    }
    const std::string_view input = initial(argument, buffer.call);
    if (argument.role != Argument::Role::in ||
        sheet_.contents(buffer.index, input.size()) == input) {
      return std::nullopt;
    }
    return Finding{.kind = Finding::Kind::outOfBounds,
                   .message = formatted("a write to `{}`, which is read-only", argument.name),
                   .hint = "an input must come back unchanged: keep your results elsewhere"};
  }

  const Case& case_;
  const Dataset& dataset_;
  device::Client* device_;
  CallSheet sheet_;
  std::vector<PlacedBuffer> placed_;
};

void collect(CaseBuffers& buffers, Execution& execution) {
  execution.claimed = buffers.sheet().outcome();
  if (execution.returned()) buffers.collectOutputs(execution);
}

Execution runNatively(const Submission& submission, const Case& testCase, const Dataset& dataset,
                      Command command) {
  CaseBuffers buffers(submission, testCase, dataset, nullptr);
  buffers.sheet().attachTo(command);
  Execution execution{.outcome = runProcess(command)};
  collect(buffers, execution);
  if (execution.returned()) buffers.addDamage(execution.report.findings);
  return execution;
}

Execution runEmulated(Emulation& emulation, CaseBuffers& buffers, Command command, bool debug) {
  buffers.sheet().attachTo(command);
  Execution execution{.outcome = emulation.run(command, command.limits.wallTime)};
  collect(buffers, execution);
  const std::size_t earlier = debug ? emulation.device().report().findings.size() : 0;
  if (execution.returned()) buffers.checkOutputsAreDefined();
  execution.report = emulation.device().report();
  execution.undefinedOutput = debug && execution.report.findings.size() > earlier;
  if (execution.returned()) buffers.addDamage(execution.report.findings);
  return execution;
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
    Execution execution = runEmulated(emulation, buffers, command, attempt.debug);
    renameLocations(execution.report,
                    [&](const std::string& file) { return submission.plainName(file); });
    return execution;
  } catch (const device::DeviceError& error) {
    throw emulation.fault(error);
  }
}

}  // namespace gpulab
