#pragma once

#include <array>

#include "autograder/process/system.h"

namespace gpulab::process {

struct Child {
  pid_t id = -1;                           // also its session and process group
  std::array<OwnedDescriptor, 2> streams;  // output and errors, where they are captured
};

// Returns once the program runs; throws if it could not be confined or executed. The policy's paths
// must be resolved. If root confines it, it runs in `group`.
Child startChild(const Command& command, gid_t group);

}  // namespace gpulab::process
