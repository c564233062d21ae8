#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/device/protocol.h"

namespace gpulab::device {

// The code that the runner has loaded.
class Modules {
 public:
  struct Kernel {
    const engine::Kernel* kernel = nullptr;
    bool loadedAtRunTime = false;
  };

  Modules(engine::Machine& machine, std::vector<std::string> replacementPtx)
      : machine_(machine), replacementPtx_(std::move(replacementPtx)) {}

  Load::Reply load(const Load& request);
  // These throw ProtocolError for an id that was never given out.
  KernelInfo find(const FindKernel& request);
  AllocationInfo find(const FindSymbol& request) const;
  const Kernel& kernel(std::uint32_t id) const;

  std::uint32_t runTimeLoads() const { return runTimeLoads_; }

 private:
  std::optional<std::string> ptxOf(const Load& request) const;
  void checkKnown(engine::ModuleId module) const;

  engine::Machine& machine_;
  std::vector<std::string> replacementPtx_;
  std::map<engine::ModuleId, bool> loadedAtRunTime_;
  std::vector<Kernel> kernels_;
  std::uint32_t runTimeLoads_ = 0;
};

}  // namespace gpulab::device
