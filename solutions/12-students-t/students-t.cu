// The rule of this lab: the kernel is text, which NVRTC compiles while the program runs. A kernel
// that nvcc compiled ahead of time scores nothing.
#include <cuda.h>
#include <math.h>
#include <nvrtc.h>

#include "course.h"

// CUDA_CHECK's twins, for the two libraries that this lab uses in place of the runtime.
#define NVRTC_CHECK(call) checkNvrtc((call), #call, __LINE__)
#define DRIVER_CHECK(call) checkDriver((call), #call, __LINE__)

void fail(const char* call, const char* reason, int line) {
  fprintf(stderr, "%s:%d: error: %s failed: %s\n", __FILE__, line, call, reason);
  exit(EXIT_FAILURE);
}

void checkNvrtc(nvrtcResult result, const char* call, int line) {
  if (result != NVRTC_SUCCESS) fail(call, nvrtcGetErrorString(result), line);
}

void checkDriver(CUresult result, const char* call, int line) {
  if (result == CUDA_SUCCESS) return;
  const char* reason = "unknown error";
  cuGetErrorString(result, &reason);
  fail(call, reason, line);
}

// Makes the first GPU's primary context current: the one that holds `x` and `pdf`.
CUdevice openDevice() {
  CUdevice device;
  CUcontext context;
  DRIVER_CHECK(cuInit(0));
  DRIVER_CHECK(cuDeviceGet(&device, 0));
  DRIVER_CHECK(cuDevicePrimaryCtxRetain(&context, device));
  DRIVER_CHECK(cuCtxSetCurrent(context));
  return device;
}

// NVRTC knows expf, log1pf and the other device functions with no #include.
const char* const kKernelSource = R"(
// BEGIN SOLUTION: Write the kernel, with the parameters of your choice. Declare it extern "C", so
// that it keeps its name.
extern "C" __global__ void density(const float* x, float* pdf, size_t n, float nu, float scale) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  // 1 + t would round away the digits of a small t, and the power would magnify the loss.
  const float t = x[i] * x[i] / nu;
  pdf[i] = scale * expf(-0.5f * (nu + 1.0f) * log1pf(t));
}
// END SOLUTION
)";

// Returns `source` as PTX for `device`, in memory from malloc. If the source does not compile, it
// prints the compiler's log and stops the program.
char* compileToPtx(const char* source, CUdevice device) {
  char* ptx = nullptr;
  // BEGIN SOLUTION: Create a program, compile it for the device's compute capability, show the log
  // if that fails, and fetch the PTX.
  int major, minor;
  DRIVER_CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  DRIVER_CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  char architecture[64];
  snprintf(architecture, sizeof architecture, "--gpu-architecture=compute_%d%d", major, minor);
  const char* const options[] = {architecture};

  nvrtcProgram program;
  NVRTC_CHECK(nvrtcCreateProgram(&program, source, "density.cu", 0, nullptr, nullptr));
  const nvrtcResult compiled = nvrtcCompileProgram(program, 1, options);
  size_t size;
  if (compiled != NVRTC_SUCCESS) {
    NVRTC_CHECK(nvrtcGetProgramLogSize(program, &size));
    char* log = static_cast<char*>(malloc(size));
    NVRTC_CHECK(nvrtcGetProgramLog(program, log));
    fputs(log, stderr);
    fail("nvrtcCompileProgram", nvrtcGetErrorString(compiled), __LINE__);
  }
  NVRTC_CHECK(nvrtcGetPTXSize(program, &size));
  ptx = static_cast<char*>(malloc(size));
  NVRTC_CHECK(nvrtcGetPTX(program, ptx));
  NVRTC_CHECK(nvrtcDestroyProgram(&program));
  // END SOLUTION
  return ptx;
}

// Compiles kKernelSource, and loads its kernel onto the device.
CUfunction loadKernel() {
  CUfunction kernel = nullptr;
  // BEGIN SOLUTION: Open the device, compile, load the PTX as a module, and look the kernel up.
  char* ptx = compileToPtx(kKernelSource, openDevice());
  CUmodule module;
  DRIVER_CHECK(cuModuleLoadData(&module, ptx));
  free(ptx);
  DRIVER_CHECK(cuModuleGetFunction(&kernel, module, "density"));
  // END SOLUTION
  return kernel;
}

// BEGIN SOLUTION

// The density at 0. The two logarithms are large and nearly equal, so they need double.
float peakOf(double nu) { return exp(lgamma((nu + 1) / 2) - lgamma(nu / 2)) / sqrt(nu * M_PI); }

// END SOLUTION
// pdf[i] = the density at x[i] of Student's t distribution with nu degrees of freedom, for i in
// [0, n). Both are device pointers, and n is any length from 1. nu is any real number from 0.1 to
// 10^6, and may change from call to call. x[i] is within 10^15 of 0, on either side.
void studentsTPdf(const float* x, float* pdf, size_t n, float nu) {
  // BEGIN SOLUTION: Get the kernel, compiling no more often than you must, and launch it with
  // cuLaunchKernel.
  static const CUfunction kernel = loadKernel();

  constexpr unsigned kBlock = 256;
  const unsigned blocks = (n + kBlock - 1) / kBlock;
  float scale = peakOf(nu);
  void* arguments[] = {&x, &pdf, &n, &nu, &scale};  // Nothing checks these types.
  DRIVER_CHECK(cuLaunchKernel(kernel, blocks, 1, 1, kBlock, 1, 1, 0, nullptr, arguments, nullptr));
  // END SOLUTION
}
