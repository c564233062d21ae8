#pragma once

// The emulated GPU: memory, modules and launches. It knows nothing of streams or of the CUDA API,
// and one thread uses it at a time.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/engine/byte_set.h"
#include "emulator/engine/hardware.h"
#include "emulator/ptx/syntax.h"
#include "emulator/results/counters.h"
#include "emulator/results/finding.h"

namespace gpulab::engine {

// A place in host code, opaque to the machine. It is resolved only for a finding; 0 is nowhere.
using HostSite = std::uint64_t;

// It lives as long as the machine, also once freed, because addresses are never reused.
struct Allocation {
  enum class Kind : std::uint8_t {
    device,    // starts unwritten
    symbol,    // __device__
    constant,  // __constant__, and a launch's parameters
    heap,      // from malloc in a kernel
    pinned,    // shared with the host, and so always defined
    managed,   // likewise
  };

  Kind kind = Kind::device;
  std::uint64_t size = 0;
  std::string name;          // if empty, findings use the kernel's parameter or `allocatedAt`
  unsigned elementSize = 0;  // for indices in findings; 0 if unknown
  bool readOnly = false;     // a kernel that writes it is reported
  HostSite allocatedAt = 0;
  // The machine sets these two unless the request does: `bytes` is the caller's own mapping of
  // pinned or managed memory, and `address` that of registered host memory.
  std::byte* bytes = nullptr;
  Address address = 0;

  bool freed = false;
  HostSite freedAt = 0;
  bool readByKernel = false;
  bool writtenByKernel = false;

  bool sharedWithHost() const { return kind == Kind::pinned || kind == Kind::managed; }
};

struct Kernel {
  struct Parameter {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  std::string name;  // demangled, with no parameter list
  std::vector<Parameter> parameters;
  std::uint32_t parameterBytes = 0;
  std::uint64_t staticSharedBytes = 0;
  std::uint64_t localBytes = 0;
  std::uint32_t maxThreadsPerBlock = kMaxThreadsPerBlock;  // lower under __launch_bounds__
};

// The caller has checked the shape against hardware.h and the Kernel.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  std::uint32_t dynamicSharedBytes = 0;
  std::span<const std::byte> parameters;  // Kernel::parameterBytes of them
  bool cooperative = false;               // the machine provides grid.sync's workspace
  // Whether other streams may run beside it. If not, only pinned and managed memory is in
  // `touches`.
  bool recordAllTouches = false;
  HostSite site = 0;
};

enum class AccessKind : std::uint8_t { read, write, atomic };

// The bytes of one allocation that one source line accessed in one way.
struct Touch {
  const Allocation* allocation = nullptr;
  AccessKind kind = AccessKind::read;
  bool strong = false;       // atomic, volatile, relaxed, acquire or release
  bool systemScope = false;  // strong towards the host too: volatile, or of scope .sys
  Location location;
  ByteSet bytes;  // offsets into the allocation
};

// Why a launch stopped early. Each comes with a finding.
enum class Fault : std::uint8_t {
  none,
  illegalAddress,
  misalignedAddress,
  assertion,
  trap,  // also a stack overflow
  hang,  // also a deadlock
  unsupported,
};

struct LaunchResult {
  Fault fault = Fault::none;
  LaunchProfile profile;
  std::vector<Touch> touches;
  std::string output;       // from printf, for the host's stdout
  std::string errorOutput;  // from assert, for its stderr
};

struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

using ModuleId = std::uint32_t;

class Machine {
 public:
  struct Options {
    bool checks = true;  // races and uninitialised data; bounds are always checked
    std::uint64_t memoryLimit = std::uint64_t{8} << 30;
    // In warp instructions: for all launches together, and for one block of one launch.
    std::uint64_t instructionLimit = ~std::uint64_t{0};
    std::uint64_t blockInstructionLimit = 500'000'000;
    // Serves the lanes of an atomic highest first. GPUs promise no order but tend to go lowest
    // first, which hides code that depends on it.
    bool reverseAtomics = false;
    // Once set, from any thread, the running launch ends as a hang.
    const std::atomic<bool>* interrupt = nullptr;
    // Code in these folders is a library's: findings name the line that calls into it.
    std::vector<std::string> libraryFolders;
    std::function<Location(HostSite)> locate;
    // Provides the memory of a __managed__ variable: `size` zeroed bytes for `address`.
    std::function<std::byte*(Address address, std::uint64_t size)> mapManaged;
  };

  Machine(Options options, FindingLog& findings);
  ~Machine();

  // Null if it would pass the memory limit. Addresses are multiples of 64 KiB.
  const Allocation* allocate(Allocation request);
  void release(const Allocation& allocation, HostSite site);
  // The allocation, live or freed, that `address` is in or has overrun; null for a host address.
  const Allocation* find(Address address) const;
  std::vector<const Allocation*> liveAllocations() const;
  std::uint64_t bytesInUse() const;

  // The caller has checked that each range is inside a live allocation. To read, use `bytes`.
  void write(Address to, std::span<const std::byte> data);
  void fill(Address to, std::uint64_t size, std::span<const std::byte> pattern);
  void copy(Address to, Address from, std::uint64_t size);  // undefined bytes stay undefined
  // Reports unwritten or computed-undefined bytes that are about to reach the host. With `strict`,
  // for results that are compared, copied-undefined bytes are reported too.
  void checkDefined(Address from, std::uint64_t size, HostSite site, bool strict = false);
  // Offsets of the bytes that nothing has written.
  std::vector<ByteRange> unwrittenRanges(const Allocation& allocation) const;

  // Allocates and initialises its variables; kernels are decoded on first use. An external name
  // resolves to a visible one in the same `linkGroup`. Throws std::runtime_error if memory runs
  // out.
  ModuleId load(ptx::Module module, std::uint32_t linkGroup = 0);
  // Gives every variable its initial value again, as after cudaDeviceReset.
  void resetVariables();
  // By mangled name; null if there is none.
  const Kernel* kernel(ModuleId module, std::string_view name);
  const Allocation* symbol(ModuleId module, std::string_view name) const;
  void setHeapLimit(std::uint64_t bytes);

  LaunchResult launch(const Launch& launch);
  std::vector<LineProfile> lineProfiles() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpulab::engine
