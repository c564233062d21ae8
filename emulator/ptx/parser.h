#pragma once

#include <stdexcept>
#include <string_view>

#include "emulator/ptx/syntax.h"

namespace gpulab::ptx {

// Malformed PTX or a malformed fatbin. The message names the line or the cause.
struct ParseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Accepts any opcode and modifiers: what they mean is the decoder's business.
Module parse(std::string_view text);

}  // namespace gpulab::ptx
