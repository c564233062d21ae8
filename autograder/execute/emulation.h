#pragma once

#include <chrono>
#include <optional>

#include "autograder/lab/faults.h"
#include "autograder/process/process.h"
#include "emulator/device/client.h"

namespace gpulab {

// One device process, for one run of one program.
class Emulation {
 public:
  // Throws ProcessError and device::DeviceError.
  Emulation(device::Options options, const std::optional<Confinement>& confinement);

  device::Client& device() { return client_; }
  // Runs the program to its end, and lets the device finish for up to `patience`.
  Outcome run(Command program, std::chrono::milliseconds patience);
  // Explains the error by how the device process ended.
  MachineFault fault(const device::DeviceError& error);

 private:
  device::Client client_;
  Process process_;
};

}  // namespace gpulab
