// With Boost.Math in the kernel, a C++ name that NVRTC mangles, and the runtime's own context.
#include <cuda.h>
#include <nvrtc.h>

#include <string>

#include "course.h"

// Both libraries return 0 for success.
#define REQUIRE(call) require((call) == 0, #call)

const char* const kSource = R"(
#include <boost/math/distributions/students_t.hpp>

template <class Real>
__global__ void evaluate(const Real* x, Real* pdf, size_t n, Real nu) {
  const boost::math::students_t_distribution<Real> distribution(nu);
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    pdf[i] = boost::math::pdf(distribution, x[i]);
  }
}
)";

void require(bool succeeded, const char* call) {
  if (succeeded) return;
  fprintf(stderr, "%s failed\n", call);
  exit(EXIT_FAILURE);
}

CUfunction build() {
  const char* const name = "evaluate<float>";
  const char* const options[] = {"--std=c++17", "--gpu-architecture=compute_75",
                                 "-I" BOOST_INCLUDE_PATH, "-I" CCCL_INCLUDE_PATH,
                                 "-I" CUDA_INCLUDE_PATH};
  nvrtcProgram program;
  REQUIRE(nvrtcCreateProgram(&program, kSource, "evaluate.cu", 0, nullptr, nullptr));
  REQUIRE(nvrtcAddNameExpression(program, name));
  size_t size;
  if (nvrtcCompileProgram(program, 5, options) != NVRTC_SUCCESS) {
    REQUIRE(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    REQUIRE(nvrtcGetProgramLog(program, log.data()));
    fputs(log.c_str(), stderr);
    exit(EXIT_FAILURE);
  }
  REQUIRE(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  REQUIRE(nvrtcGetPTX(program, ptx.data()));

  const char* mangled;
  CUmodule module;
  CUfunction kernel;
  CUDA_CHECK(cudaSetDevice(0));  // Makes the primary context current.
  REQUIRE(nvrtcGetLoweredName(program, name, &mangled));
  REQUIRE(cuModuleLoadData(&module, ptx.c_str()));
  REQUIRE(cuModuleGetFunction(&kernel, module, mangled));
  REQUIRE(nvrtcDestroyProgram(&program));
  return kernel;
}

void studentsTPdf(const float* x, float* pdf, size_t n, float nu) {
  static const CUfunction kernel = build();
  void* arguments[] = {&x, &pdf, &n, &nu};
  REQUIRE(cuLaunchKernel(kernel, n / 512 + 1, 1, 1, 128, 1, 1, 0, nullptr, arguments, nullptr));
  REQUIRE(cuCtxSynchronize());
}
