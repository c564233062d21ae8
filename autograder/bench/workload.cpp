#include "autograder/bench/workload.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "autograder/data/compare.h"
#include "autograder/execute/call_sheet.h"
#include "autograder/execute/reference.h"
#include "autograder/runner/noise.h"
#include "autograder/toolchain/lab_build.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::bench {
namespace {

// A prime, so that no row, tile or block sees the same values as another.
constexpr std::uint64_t kPeriod = 1'048'573;
constexpr std::uint64_t kWindows = 256;
constexpr std::uint64_t kWindowLength = 1024;

std::string randomPattern(const Argument& input, const RandomFill& fill, const Case& size,
                          std::mt19937_64& random) {
  // Each run starts one element further on.
  const std::uint64_t spare = fill.sorted ? 0 : 4 * sheet::kMostRuns * input.numbersPerValue();
  const std::uint64_t wanted = countOf(shapeOf(input, size)) + spare;
  const std::uint64_t count = fill.repeats && !fill.sorted ? std::min(wanted, kPeriod) : wanted;
  const double from = fill.from.evaluate(size.numbers);
  const bool isWhole = !input.element.isFloating();
  const double width = fill.to.evaluate(size.numbers) - from + (isWhole ? 1 : 0);
  std::string bytes;
  visitElement(input.element, [&]<class T>(T) {
    std::vector<T> values(count);
    for (T& value : values) {
      const double above = width * 0x1p-48 * static_cast<double>(random() >> 16);
      value = static_cast<T>(from + (isWhole ? std::floor(above) : above));
    }
    if (fill.sorted)
      std::ranges::sort(values, {}, [](T value) { return static_cast<double>(value); });
    bytes = bytesOf(std::span(values));
  });
  return bytes;
}

std::string fixedPattern(const Argument& input, const FixedFill& fill, const Case& size) {
  std::uint64_t count = countOf(shapeOf(input, size));
  if (fill.period) {
    count = std::min(count, static_cast<std::uint64_t>(fill.period->evaluate(size.numbers)));
  }
  std::string bytes;
  Variables numbers = size.numbers;
  for (std::uint64_t i = 0; i < count; ++i) {
    numbers["i"] = static_cast<double>(i);
    const double value = fill.at.evaluate(numbers);
    if (!input.element.holds(value)) {
      throw CourseFault(fill.at.place(), formatted("{} does not fit `{}`", value, input.type));
    }
    appendValue(bytes, input.element, value);
  }
  return bytes;
}

std::string sampled(std::string_view all, const Windows& windows, Element element) {
  std::string samples;
  for (const std::uint64_t start : windows.starts)
    samples += all.substr(start * element.size, windows.length * element.size);
  return samples;
}

Expectation expectationOf(const Argument& output, const Case& size, const Expected& expected) {
  const Bound bound = boundOf(output, size);
  const std::string& values = expected.values.at(output.name);
  if (expected.referenceMilliseconds) {
    return {
        {referenceElement(output), values}, {kFloat64, expected.magnitudes.at(output.name)}, bound};
  }
  // Both sides may err. With inputs of one sign, a sum is its own magnitude.
  return {{output.element, values},
          {output.element, values},
          {2 * bound.absolute, 2 * bound.relative, 2 * bound.magnitude, 2 * bound.epsilons}};
}

}  // namespace

Workload::Workload(const BenchPlan& plan, const Case& size, std::uint64_t seed)
    : lab_(plan.lab), size_(size), seed_(seed) {
  std::mt19937_64 random(seed);
  for (const Argument& input : entry().arguments) {
    if (!input.isInput()) continue;
    const Fill& fill = plan.inputs.at(input.name);
    if (const auto* fixed = std::get_if<FixedFill>(&fill)) {
      patterns_[input.name] = fixedPattern(input, *fixed, size);
      fixed_.insert(input.name);
    } else {
      const auto& drawn = std::get<RandomFill>(fill);
      patterns_[input.name] = randomPattern(input, drawn, size, random);
      if (drawn.sorted) fixed_.insert(input.name);
    }
  }
}

std::string_view Workload::patternOf(const Argument& buffer) const {
  return buffer.isInput() ? std::string_view(patterns_.at(buffer.name)) : "";
}

Windows Workload::windowsOf(const Argument& buffer) const {
  if (!buffer.isOutput()) return {};
  const std::uint64_t count = countOf(checkedShapeOf(buffer, size_));
  if (count <= kWindows * kWindowLength) return {{0}, count};
  // Both ends, where ragged sizes go wrong, and one at random in each share of the rest.
  Windows windows{{0, count - kWindowLength}, kWindowLength};
  std::mt19937_64 random(~seed_);
  const std::uint64_t share = (count - kWindowLength) / (kWindows - 2);
  for (std::uint64_t i = 0; i < kWindows - 2; ++i)
    windows.starts.push_back(i * share + random() % share);
  return windows;
}

Expected Workload::fromReference() const {
  Dataset dataset;
  for (const Argument& input : entry().arguments) {
    if (input.isInput())
      dataset.inputs[input.name] = repeated(patternOf(input), bytesOf(input, size_));
  }
  const ReferenceResults results = runReference(lab_, referenceProgram(lab_), size_, dataset);
  Expected expected{.source = "the CPU reference", .referenceMilliseconds = results.milliseconds};
  for (const Argument& output : entry().arguments) {
    if (!output.isOutput()) continue;
    const Windows windows = windowsOf(output);
    expected.values[output.name] =
        sampled(results.outputs.at(output.name), windows, referenceElement(output));
    expected.magnitudes[output.name] =
        hasMagnitudes(output) ? sampled(results.magnitudes.at(output.name), windows, kFloat64) : "";
  }
  return expected;
}

std::optional<std::string> Workload::findWrong(const Samples& got, const Expected& expected) const {
  for (const Argument& output : entry().arguments) {
    if (!output.isOutput()) continue;
    const Expectation expectation = expectationOf(output, size_, expected);
    const Values values{output.element, got.at(output.name)};
    // Of the samples, the same share may differ as of the whole.
    std::uint64_t spare = allowedDifferences(output, size_) * values.size() /
                          std::max<std::uint64_t>(countOf(checkedShapeOf(output, size_)), 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      // The inputs are finite, and two programs that both write nothing must not agree.
      if (!std::isnan(values[i]) && (expectation.accepts(values, i) || spare-- > 0)) continue;
      const Windows windows = windowsOf(output);
      return formatted("`{}[{}]` is {}, where {} has {}", output.name,
                       windows.starts[i / windows.length] + i % windows.length, values.text(i),
                       expected.source, expectation.values.text(i));
    }
  }
  return std::nullopt;
}

}  // namespace gpulab::bench
