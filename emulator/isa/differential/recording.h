#pragma once

// The hardware's answers, in a text file with a line for each form.

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/isa/differential/operands.h"

namespace gpulab::isa::differential {

struct Answer {
  std::uint64_t hash = 0;              // of all its results
  std::vector<std::uint64_t> samples;  // for an approximate form: the results of sampledCases()
};

// By keyOf.
using Recording = std::map<std::uint64_t, Answer>;

std::uint64_t keyOf(const TestForm& form);
std::uint64_t hashOf(const Column& results);
std::vector<unsigned> sampledCases();
Answer answerFor(const TestForm& form, const Column& results);

void writeRecording(const std::filesystem::path& file, const Recording& recording,
                    std::string_view device);
Recording readRecording(const std::filesystem::path& file);

}  // namespace gpulab::isa::differential
