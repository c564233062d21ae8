#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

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

// Takes from a run of -G PTX what only it can show: the names of arrays in what `findings` has
// already, and the mistakes of one kind that optimising hid.
void mergeDebugFindings(std::vector<Finding>& findings, const std::vector<Finding>& debug,
                        Finding::Kind hiddenKind = Finding::Kind::outOfBounds);

void renameLocations(device::Report& report,
                     const std::function<std::string(const std::string&)>& newName);

bool isError(const Finding& finding);

}  // namespace gpulab
