#include "autograder/toolchain/gpu.h"

#include <dlfcn.h>

#include <array>

#include "support/format.h"

namespace gpulab {
namespace {

// The driver's CUdevice_attribute values. Its header is slow to compile, and they never change.
constexpr int kCacheSize = 38;
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;

template <class... Args>
bool callDriver(void* driver, const char* name, Args... arguments) {
  const auto function = reinterpret_cast<int (*)(Args...)>(dlsym(driver, name));
  return function != nullptr && function(arguments...) == 0;
}

std::optional<Gpu> askDriver() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int device = 0;
  int major = 0;
  int minor = 0;
  int cache = 0;
  std::size_t memory = 0;
  std::array<char, 256> name{};
  Dl_info library{};
  const bool answered =
      driver != nullptr && callDriver(driver, "cuInit", 0U) &&
      callDriver(driver, "cuDeviceGet", &device, 0) &&
      callDriver(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) &&
      callDriver(driver, "cuDeviceGetAttribute", &major, kCapabilityMajor, device) &&
      callDriver(driver, "cuDeviceGetAttribute", &minor, kCapabilityMinor, device) &&
      callDriver(driver, "cuDeviceGetAttribute", &cache, kCacheSize, device) &&
      callDriver(driver, "cuDeviceTotalMem_v2", &memory, device) &&
      dladdr(dlsym(driver, "cuInit"), &library) != 0;
  if (!answered) return std::nullopt;
  return Gpu{name.data(), formatted("sm_{}{}", major, minor),
             std::filesystem::path(library.dli_fname).parent_path(), memory,
             static_cast<std::uint64_t>(cache)};
}

}  // namespace

const std::optional<Gpu>& findGpu() {
  static const std::optional<Gpu> kGpu = askDriver();
  return kGpu;
}

}  // namespace gpulab
