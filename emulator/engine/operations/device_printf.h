#pragma once

#include <cstdint>
#include <string>

#include "emulator/engine/execute/frame.h"

namespace gpulab::engine {

// One thread's view of memory, for the text and arguments of printf and assert.
struct TextReader {
  std::uint64_t number(Address address, unsigned size) const;
  std::string string(Address address, std::size_t maxLength = std::string::npos) const;

  const Frame& frame;
  unsigned lane;
  const Place* place;
};

// Appends what printf prints, and returns how many arguments it took.
int printTo(std::string& output, const TextReader& reader, Address format, Address arguments);

}  // namespace gpulab::engine
