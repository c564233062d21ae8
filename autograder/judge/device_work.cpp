#include "autograder/judge/device_work.h"

#include <algorithm>

#include "support/format.h"

namespace gpulab {
namespace {

using Kind = device::Operation::Kind;

constexpr std::uint64_t kFewElements = 4096;
// As shares of the inputs' bytes.
constexpr double kMostCopiedToHost = 1.0 / 4;
constexpr double kLeastLoaded = 1.0 / 8;

struct BufferSizes {
  std::uint64_t deviceInputs = 0;  // bytes, over all calls
  std::uint64_t hostInputs = 0;
  std::uint64_t largestDeviceInput = 0;  // bytes, for one call
  std::uint64_t largestDeviceOutput = 0;
};

BufferSizes bufferSizesOf(const Lab& lab, const Case& testCase) {
  BufferSizes sizes;
  for (const Argument& buffer : lab.entryOf(testCase).arguments) {
    const bool onDevice = buffer.memory == Argument::Memory::device;
    if (buffer.isInput()) {
      const std::uint64_t bytes = bytesOf(buffer, testCase);
      (onDevice ? sizes.deviceInputs : sizes.hostInputs) += bytes * copiesOf(buffer, testCase);
      if (onDevice) sizes.largestDeviceInput = std::max(sizes.largestDeviceInput, bytes);
    }
    if (buffer.isOutput() && onDevice) {
      const std::uint64_t bytes = countOf(checkedShapeOf(buffer, testCase)) * buffer.element.size;
      sizes.largestDeviceOutput = std::max(sizes.largestDeviceOutput, bytes);
    }
  }
  return sizes;
}

std::vector<device::BufferUse> inputUses(const Lab& lab, const CaseRun& run) {
  const std::vector<Argument>& arguments = lab.entryOf(*run.testCase).arguments;
  std::vector<device::BufferUse> uses = run.report.buffers;
  std::erase_if(uses, [&](const device::BufferUse& use) {
    return !std::ranges::find(arguments, use.name, &Argument::name)->isInput();
  });
  return uses;
}

// A kernel that only copies the inputs elsewhere does not make the work the device's.
bool makesRoundTrip(const std::vector<device::Operation>& timeline, const BufferSizes& sizes) {
  const auto copies = [](Kind kind, std::uint64_t bytes) {
    return [=](const device::Operation& each) { return each.kind == kind && each.bytes >= bytes; };
  };
  if (sizes.largestDeviceInput == 0 || sizes.largestDeviceOutput == 0) return false;
  const auto down =
      std::ranges::find_if(timeline, copies(Kind::copyToHost, sizes.largestDeviceInput));
  return std::any_of(down, timeline.end(), copies(Kind::copyToDevice, sizes.largestDeviceOutput));
}

std::uint64_t bytesLoaded(const device::Report& report) {
  constexpr std::uint64_t kWord = 4;
  constexpr std::uint64_t kWarpOfWords = 32 * kWord;
  std::uint64_t bytes = 0;
  for (const device::LaunchRecord& launch : report.launches.all()) {
    const Counters& count = launch.profile.counters;
    bytes += count[Counter::globalLoadBytes] + kWord * count[Counter::globalAtomics] +
             kWarpOfWords * count[Counter::constantRequests];
  }
  return bytes;
}

}  // namespace

bool isLarge(const Lab& lab, const Case& testCase) {
  return sizeOf(lab, testCase).inputElements > kFewElements * testCase.calls();
}

bool kernelsReadInputs(const Lab& lab, const CaseRun& run) {
  const bool hasHostInputs = bufferSizesOf(lab, *run.testCase).hostInputs > 0;
  return (hasHostInputs && run.report.kernelReadHostData) ||
         std::ranges::any_of(inputUses(lab, run), &device::BufferUse::readByKernel);
}

std::optional<std::string> evidenceOfHostWork(const Lab& lab, const CaseRun& run) {
  if (!isLarge(lab, *run.testCase)) return std::nullopt;
  const BufferSizes sizes = bufferSizesOf(lab, *run.testCase);
  std::uint64_t copied = 0;
  for (const device::BufferUse& use : inputUses(lab, run)) copied += use.bytesToHost;
  if (copied > kMostCopiedToHost * sizes.deviceInputs) {
    return formatted("{} of the inputs' {} bytes are copied to the host", copied,
                     sizes.deviceInputs);
  }
  if (!run.result.hasRightAnswer()) return std::nullopt;
  if (!kernelsReadInputs(lab, run)) return "no kernel reads the inputs";
  if (makesRoundTrip(run.report.timeline, sizes)) {
    return "as much as a whole input is copied to the host, and a whole output is then copied back";
  }
  // The host has these inputs anyway, so a token kernel is all that would show.
  const std::uint64_t loaded = bytesLoaded(run.report);
  if (loaded >= kLeastLoaded * sizes.hostInputs) return std::nullopt;
  return formatted("kernels load only {} bytes, though the inputs have {}", loaded,
                   sizes.hostInputs);
}

}  // namespace gpulab
