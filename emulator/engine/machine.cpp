#include "emulator/engine/machine.h"

#include <map>

#include "emulator/engine/checks/undefined/memory.h"
#include "emulator/engine/execute/launch.h"

namespace gpulab::engine {

struct Machine::State : Device {
  using Device::Device;

  // By the function's address, so that their order is the same in every run.
  std::map<Address, PreparedKernel> kernels;
};

Machine::Machine(Options options, FindingLog& findings)
    : state_(std::make_unique<State>(std::move(options), findings)) {}

Machine::~Machine() = default;

const Allocation* Machine::allocate(Allocation request) {
  const Region* region = state_->memory.allocate(std::move(request));
  return region != nullptr ? region->allocation : nullptr;
}

void Machine::release(const Allocation& allocation, HostSite site) {
  if (!allocation.freed) state_->memory.release(state_->memory.regionOf(allocation), site);
}

const Allocation* Machine::find(Address address) const {
  const Region* region = state_->memory.find(address);
  return region != nullptr ? region->allocation : nullptr;
}

std::vector<const Allocation*> Machine::liveAllocations() const { return state_->memory.live(); }

std::uint64_t Machine::bytesInUse() const { return state_->memory.bytesInUse(); }

void Machine::write(Address to, std::span<const std::byte> data) {
  state_->memory.fill(to, data.size(), data);
}

void Machine::fill(Address to, std::uint64_t size, std::span<const std::byte> pattern) {
  state_->memory.fill(to, size, pattern);
}

void Machine::copy(Address to, Address from, std::uint64_t size) {
  state_->memory.copy(to, from, size);
}

void Machine::checkDefined(Address from, std::uint64_t size, HostSite site, bool strict) {
  if (size == 0) return;
  const Region& region = *state_->memory.find(from);
  checkDefinedForHost(*state_, region, {from - region.address, from - region.address + size}, site,
                      strict);
}

std::vector<ByteRange> Machine::unwrittenRanges(const Allocation& allocation) const {
  if (allocation.freed) return {};
  return unwrittenRangesOf(state_->memory.regionOf(allocation), {0, allocation.size});
}

ModuleId Machine::load(ptx::Module module, std::uint32_t linkGroup) {
  return state_->modules.load(std::move(module), linkGroup);
}

void Machine::resetVariables() { state_->modules.resetVariables(); }

const Kernel* Machine::kernel(ModuleId module, std::string_view name) {
  LoadedFunction* function = state_->modules.kernel(module, name);
  if (function == nullptr) return nullptr;
  return &state_->kernels.try_emplace(function->address, *function, state_->modules, state_->memory)
              .first->second;
}

const Allocation* Machine::symbol(ModuleId module, std::string_view name) const {
  const LoadedVariable* variable = state_->modules.symbol(module, name);
  return variable != nullptr && variable->region != nullptr ? variable->region->allocation
                                                            : nullptr;
}

void Machine::setHeapLimit(std::uint64_t bytes) { state_->memory.setHeapLimit(bytes); }

LaunchResult Machine::launch(const Launch& launch) {
  const Address address = static_cast<const PreparedKernel*>(launch.kernel)->function.address;
  return runLaunch(*state_, state_->kernels.at(address), launch);
}

std::vector<LineProfile> Machine::lineProfiles() const {
  std::vector<LineProfile> profiles;
  for (const auto& [address, kernel] : state_->kernels) {
    for (const auto& [key, line] : kernel.lines) profiles.push_back(line.profile);
  }
  return profiles;
}

}  // namespace gpulab::engine
