// All that depends on nu alone is worked out once, on the host. That leaves a logarithm, a power of
// two and four multiplications for each element, which hide behind its trip through memory when a
// thread takes four elements in one load.
#include <cuda.h>
#include <math.h>
#include <nvrtc.h>

#include <string>

#include "course.h"

constexpr unsigned kBlock = 256;

const char* const kKernelSource = R"(
extern "C" __global__ void density(const float* x, float* pdf, size_t n, bool aligned,
                                   float inverseNu, float power, float peak) {
  // log1pf, because adding the 1 first would lose the digits of a small term.
  const auto at = [=](float t) { return peak * exp2f(power * log1pf(t * t * inverseNu)); };

  const size_t first = (size_t{blockIdx.x} * blockDim.x + threadIdx.x) * 4;
  if (aligned && first + 4 <= n) {
    const float4 quad = *reinterpret_cast<const float4*>(x + first);
    *reinterpret_cast<float4*>(pdf + first) = {at(quad.x), at(quad.y), at(quad.z), at(quad.w)};
  } else {
    for (size_t i = first; i < first + 4 && i < n; ++i) pdf[i] = at(x[i]);
  }
}
)";

// Both NVRTC and the driver return 0 for success.
#define CHECK(call) stopUnlessZero((call), #call)

void stopUnlessZero(int status, const char* call) {
  if (status == 0) return;
  fprintf(stderr, "%s: error: %s failed with status %d\n", __FILE__, call, status);
  exit(EXIT_FAILURE);
}

CUfunction compileKernel() {
  // The runtime makes the primary context current, and the driver calls below then use it.
  int device;
  cudaDeviceProp properties;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaSetDevice(device));
  CUDA_CHECK(cudaGetDeviceProperties(&properties, device));
  const std::string target =
      "-arch=compute_" + std::to_string(10 * properties.major + properties.minor);
  const char* const options[] = {target.c_str(), "--ftz=true"};

  nvrtcProgram program;
  size_t size;
  CHECK(nvrtcCreateProgram(&program, kKernelSource, "density.cu", 0, nullptr, nullptr));
  CHECK(nvrtcCompileProgram(program, 2, options));
  CHECK(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  CHECK(nvrtcGetPTX(program, ptx.data()));
  CHECK(nvrtcDestroyProgram(&program));

  CUmodule module;
  CUfunction kernel;
  CHECK(cuModuleLoadData(&module, ptx.c_str()));
  CHECK(cuModuleGetFunction(&kernel, module, "density"));
  return kernel;
}

void studentsTPdf(const float* x, float* pdf, size_t n, float nu) {
  static const CUfunction kernel = compileKernel();

  const double half = nu / 2.0;
  float inverseNu = 1.0 / nu;
  float power = -(half + 0.5) * M_LOG2E;
  float peak = exp(lgamma(half + 0.5) - lgamma(half)) / sqrt(nu * M_PI);
  bool aligned = (uintptr_t(x) | uintptr_t(pdf)) % sizeof(float4) == 0;
  void* arguments[] = {&x, &pdf, &n, &aligned, &inverseNu, &power, &peak};
  const unsigned blocks = (n - 1) / (4 * kBlock) + 1;
  CHECK(cuLaunchKernel(kernel, blocks, 1, 1, kBlock, 1, 1, 0, nullptr, arguments, nullptr));
}
