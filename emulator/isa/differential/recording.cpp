#include "emulator/isa/differential/recording.h"

#include <sstream>
#include <stdexcept>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::isa::differential {
namespace {

constexpr std::string_view kHeading = "gpulab instruction recording, format 1: ";

// The stored hashes must not depend on the standard library. Each step is a bijection, so any
// single wrong value changes the result.
std::uint64_t mix(const auto& values) {
  std::uint64_t hash = 1;
  for (const auto value : values) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9E37'79B9'7F4A'7C15;
    hash ^= hash >> 29;
  }
  return hash;
}

}  // namespace

std::uint64_t keyOf(const TestForm& form) { return mix(std::as_bytes(std::span(form.text))); }

std::uint64_t hashOf(const Column& results) { return mix(results); }

std::vector<unsigned> sampledCases() {
  std::vector<unsigned> cases;
  for (unsigned i = 0; i < kCases; i += i < 32 ? 1 : 5) cases.push_back(i);
  return cases;
}

Answer answerFor(const TestForm& form, const Column& results) {
  Answer answer{hashOf(results)};
  if (form.bound) {
    for (const unsigned i : sampledCases()) answer.samples.push_back(results[i]);
  }
  return answer;
}

void writeRecording(const std::filesystem::path& file, const Recording& recording,
                    std::string_view device) {
  std::string text = formatted("{}{}\n", kHeading, device);
  for (const auto& [key, answer] : recording) {
    text += formatted("{:016x} {:016x}", key, answer.hash);
    for (const std::uint64_t sample : answer.samples) text += formatted(" {:x}", sample);
    text += '\n';
  }
  writeFile(file, text);
}

Recording readRecording(const std::filesystem::path& file) {
  const std::string text = readFile(file);
  if (!text.starts_with(kHeading)) throw std::runtime_error(file.string() + ": unknown format");
  const auto lines = splitLines(text);
  Recording recording;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    std::istringstream fields{std::string(line)};
    std::uint64_t key = 0;
    fields >> std::hex >> key;
    Answer& answer = recording[key];
    fields >> answer.hash;
    for (std::uint64_t sample = 0; fields >> sample;) answer.samples.push_back(sample);
  }
  return recording;
}

}  // namespace gpulab::isa::differential
