#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace gpulab::ptx {

// The PTX in a fatbin that best suits compute capability 8.0, or nothing if it holds only machine
// code. `image` starts at the magic 0xBA55ED50. Throws ParseError.
std::optional<std::string> extractPtx(std::span<const std::byte> image);

}  // namespace gpulab::ptx
