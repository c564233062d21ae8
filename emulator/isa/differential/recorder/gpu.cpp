#include "emulator/isa/differential/recorder/gpu.h"

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <stdexcept>

#include "support/format.h"

namespace gpulab::isa::differential {
namespace {

// Loaded at run time, so that the recorder builds on a machine with no driver.
void* driverSymbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol) throw std::runtime_error(formatted("needs NVIDIA's driver: {}", dlerror()));
  return symbol;
}

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  throw std::runtime_error(formatted("{} failed with error {}", call, static_cast<int>(result)));
}

// cuda.h renames many functions with macros, which must expand before they are quoted.
#define QUOTED(name) #name
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(driverSymbol(QUOTED(name)))
#define CALL(name, ...) check(DRIVER(name)(__VA_ARGS__), #name)

CUdeviceptr copyToDevice(std::span<const std::byte> bytes) {
  CUdeviceptr address = 0;
  CALL(cuMemAlloc, &address, bytes.size());
  CALL(cuMemcpyHtoD, address, bytes.data(), bytes.size());
  return address;
}

}  // namespace

std::string openDevice() {
  CUdevice device = 0;
  CUcontext context = nullptr;
  std::array<char, 256> name{};
  int version = 0;
  CALL(cuInit, 0);
  CALL(cuDeviceGet, &device, 0);
  CALL(cuDevicePrimaryCtxRetain, &context, device);
  CALL(cuCtxSetCurrent, context);
  CALL(cuDeviceGetName, name.data(), name.size(), device);
  CALL(cuDriverGetVersion, &version);
  return formatted("{}, driver for CUDA {}.{}", name.data(), version / 1000, version % 1000 / 10);
}

bool runOnGpu(const GpuLaunch& launch, std::span<const std::byte> inputs,
              std::span<std::byte> outputs) {
  CUmodule module = nullptr;
  const CUresult loaded = DRIVER(cuModuleLoadData)(&module, launch.ptx.c_str());
  if (loaded == CUDA_ERROR_INVALID_PTX) return false;
  check(loaded, "cuModuleLoadData");

  CUfunction function = nullptr;
  CALL(cuModuleGetFunction, &function, module, launch.kernel);
  CUdeviceptr source = copyToDevice(inputs);
  CUdeviceptr target = copyToDevice(outputs);
  std::array<void*, 2> arguments{&source, &target};
  CALL(cuLaunchKernel, function, launch.blocks, 1, 1, launch.threads, 1, 1, 0, nullptr,
       arguments.data(), nullptr);
  CALL(cuMemcpyDtoH, outputs.data(), target, outputs.size());
  CALL(cuMemFree, source);
  CALL(cuMemFree, target);
  CALL(cuModuleUnload, module);
  return true;
}

}  // namespace gpulab::isa::differential
