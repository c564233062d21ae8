#pragma once

#include "emulator/engine/memory/request.h"

namespace gpulab::engine {

// Reports why the lane may not make its access. Where a GPU would fault, it ends the launch; after
// a near miss the kernel goes on, so that one run finds its other mistakes too.
void reportInvalidAccess(const Request& request, unsigned lane, Resolved at);

}  // namespace gpulab::engine
