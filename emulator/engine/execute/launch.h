#pragma once

#include "emulator/engine/execute/device.h"
#include "emulator/engine/program/prepared_kernel.h"

namespace gpulab::engine {

LaunchResult runLaunch(Device& device, PreparedKernel& kernel, const Launch& launch);

}  // namespace gpulab::engine
