// Runs every form of the catalogue on a real GPU and records the answers.

#include <cuda.h>
#include <dlfcn.h>

#include <cstdio>
#include <ranges>
#include <stdexcept>

#include "emulator/isa/differential/kernel.h"
#include "emulator/isa/differential/recording.h"
#include "support/files.h"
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

// Returns its description.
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

// Nothing if the driver's assembler rejects the kernel.
std::optional<std::vector<Column>> runOnDevice(std::span<const TestForm> forms) {
  const TestKernel kernel = makeKernel(forms);
  CUmodule module = nullptr;
  const CUresult loaded = DRIVER(cuModuleLoadData)(&module, kernel.ptx.c_str());
  if (loaded == CUDA_ERROR_INVALID_PTX) return std::nullopt;
  check(loaded, "cuModuleLoadData");

  std::vector<Column> results(forms.size());
  const std::size_t inputBytes = std::span(kernel.inputs).size_bytes();
  const std::size_t resultBytes = std::span(results).size_bytes();
  CUfunction function = nullptr;
  CUdeviceptr inputs = 0;
  CALL(cuModuleGetFunction, &function, module, kKernelName);
  CALL(cuMemAlloc, &inputs, inputBytes + resultBytes);
  CALL(cuMemcpyHtoD, inputs, kernel.inputs.data(), inputBytes);
  CUdeviceptr outputs = inputs + inputBytes;
  std::array<void*, 2> arguments{&inputs, &outputs};
  CALL(cuLaunchKernel, function, kCases / kThreadsPerBlock, 1, 1, kThreadsPerBlock, 1, 1, 0,
       nullptr, arguments.data(), nullptr);
  CALL(cuMemcpyDtoH, results.data(), outputs, resultBytes);
  CALL(cuMemFree, inputs);
  CALL(cuModuleUnload, module);
  return results;
}

struct Recorder {
  Recording recording;
  std::string raw;  // every Column of results, as it lies in memory

  void record(std::span<const TestForm> forms) {
    if (const auto results = runOnDevice(forms)) {
      for (std::size_t i = 0; i < forms.size(); ++i) {
        recording[keyOf(forms[i])] = answerFor(forms[i], (*results)[i]);
      }
      raw.append(reinterpret_cast<const char*>(results->data()), std::span(*results).size_bytes());
    } else if (forms.size() == 1) {
      std::printf("skipped, because the assembler rejects it: %s\n", forms[0].text.c_str());
    } else {
      record(forms.first(forms.size() / 2));
      record(forms.subspan(forms.size() / 2));
    }
  }
};

void recordAll(const char* catalogue, const char* recordingFile, const char* rawFile) {
  const std::vector<TestForm> forms = parseCatalogue(readFile(catalogue));
  const std::string device = openDevice();
  Recorder recorder;
  for (const auto batch : std::views::chunk(forms, kFormsPerKernel)) recorder.record(batch);
  writeRecording(recordingFile, recorder.recording, device);
  writeFile(rawFile, recorder.raw);
  std::printf("recorded %zu forms on %s\n", recorder.recording.size(), device.c_str());
}

}  // namespace
}  // namespace gpulab::isa::differential

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("usage: record-isa CATALOGUE RECORDING RAW-RESULTS");
    gpulab::isa::differential::recordAll(argv[1], argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "record-isa: %s\n", error.what());
    return 1;
  }
}
