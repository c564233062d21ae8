#include "emulator/device/unsupported_code.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "support/format.h"
#include "support/text.h"

namespace gpulab::device {
namespace {

constexpr auto kClosedLibraries = std::to_array<std::string_view>(
    {"cublas", "cudnn", "cufft", "cufile", "cupti", "cusolver", "cusparse", "cutensor", "nccl",
     "npp", "nvjitlink", "nvjpeg", "nvml"});

// The missing header or name, if it is one of a closed library's.
std::optional<std::string_view> closedNameIn(std::string_view error) {
  constexpr std::string_view kUndefined = "identifier \"";
  const bool isUndefined = error.starts_with(kUndefined) && error.ends_with("is undefined");
  if (!isUndefined && !error.contains(": No such file")) return std::nullopt;
  if (isUndefined) error.remove_prefix(kUndefined.size());
  const std::string_view name = error.substr(0, error.find_first_of("\":"));
  const std::string lowered = lowerCase(std::string(name));
  const auto isPrefix = [&](std::string_view library) { return lowered.starts_with(library); };
  if (std::ranges::none_of(kClosedLibraries, isPrefix)) return std::nullopt;
  return name;
}

Finding findingAt(std::string_view place, std::string_view what, std::string hint) {
  place = place.substr(0, place.rfind(':'));
  const std::size_t colon = place.rfind(':');
  Location location{.file = std::string(place.substr(0, colon)), .label = "used here"};
  std::from_chars(place.data() + colon + 1, place.data() + place.size(), location.line);
  return {.kind = Finding::Kind::unsupported,
          .message = formatted("{} is not supported by the emulator", what),
          .detail = "The program was not run. It may well be correct.",
          .hint = std::move(hint),
          .locations = {location}};
}

}  // namespace

std::optional<Finding> unsupportedCodeIn(std::string_view diagnostics) {
  constexpr std::string_view kMark = ": error: ";
  for (const std::string_view line : splitLines(diagnostics)) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string_view::npos) continue;
    const std::string_view error = line.substr(mark + kMark.size());
    if (const auto name = closedNameIn(error)) {
      return findingAt(line.substr(0, mark), formatted("`{}`", *name),
                       "that library is closed machine code: write the kernel yourself, use CUB "
                       "or Thrust, or run on a GPU");
    }
    if (error.starts_with("kernel launch from __device__ or __global__ functions")) {
      return findingAt(
          line.substr(0, mark), "dynamic parallelism (a launch inside a kernel)",
          "launch the second kernel from the host, or make it a `__device__` function");
    }
  }
  return std::nullopt;
}

}  // namespace gpulab::device
