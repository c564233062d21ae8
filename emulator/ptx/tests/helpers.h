#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/ptx/parser.h"

namespace gpulab::ptx {

// A module of `globals` and then a kernel with this body. Line 1 is that of the globals.
std::string moduleText(std::string_view body, std::string_view globals = "");
Module parseKernel(std::string_view body, std::string_view globals = "");
// The message of the ParseError, or "accepted".
std::string errorOf(std::string_view text);

// The last function's statements, with the names and values that the parser found.
std::vector<std::string> listingOf(const Module& module);

// A file of tests/data, or one that the build compiled from tests/data/sample.cu.
std::string dataFile(std::string_view name);
std::string compiledSample(std::string_view extension);

}  // namespace gpulab::ptx
