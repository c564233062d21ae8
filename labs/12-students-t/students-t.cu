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
// YOUR CODE HERE: Write the kernel, with the parameters of your choice. Declare it extern "C", so
// that it keeps its name.
)";

// Returns `source` as PTX for `device`, in memory from malloc. If the source does not compile, it
// prints the compiler's log and stops the program.
char* compileToPtx(const char* source, CUdevice device) {
  char* ptx = nullptr;
  // YOUR CODE HERE: Create a program, compile it for the device's compute capability, show the log
  // if that fails, and fetch the PTX.
  return ptx;
}

// Compiles kKernelSource, and loads its kernel onto the device.
CUfunction loadKernel() {
  CUfunction kernel = nullptr;
  // YOUR CODE HERE: Open the device, compile, load the PTX as a module, and look the kernel up.
  return kernel;
}

// pdf[i] = the density at x[i] of Student's t distribution with nu degrees of freedom, for i in
// [0, n). Both are device pointers, and n is any length from 1. nu is any real number from 0.1 to
// 10^6, and may change from call to call. x[i] is within 10^15 of 0, on either side.
void studentsTPdf(const float* x, float* pdf, size_t n, float nu) {
  // YOUR CODE HERE: Get the kernel, compiling no more often than you must, and launch it with
  // cuLaunchKernel.
}
