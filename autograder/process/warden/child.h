#pragma once

#include <array>

#include "autograder/process/system.h"

namespace gpulab::process {

struct Child {
  pid_t id = -1;                           // also its session and process group
  std::array<OwnedDescriptor, 2> streams;  // output and errors, where they are captured
};

// Returns once the program runs; throws if it could not be confined or executed.
Child startChild(const Command& command);

}  // namespace gpulab::process
