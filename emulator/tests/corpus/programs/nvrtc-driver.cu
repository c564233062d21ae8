// link: -lnvrtc -lcuda
// Compiles a kernel at run time with NVRTC, then loads and launches it through the driver API.
#include <cuda.h>
#include <nvrtc.h>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "../recording.h"

#define CHECK(...)                                 \
  do {                                             \
    int e_ = int(__VA_ARGS__);                     \
    if (e_ != 0) {                                 \
      printf("line %d: error %d\n", __LINE__, e_); \
      exit(1);                                     \
    }                                              \
  } while (0)

static Random lcg{2176};

static const char* header =
    "__device__ inline unsigned twist(unsigned v) { return v * FACTOR + (v >> 7); }\n";
static const char* source = R"(
#include "twist.h"
__constant__ unsigned bias[2] = {5, 6};
extern "C" __global__ void plain(unsigned* p, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i] = twist(p[i]) + bias[i & 1];
}
namespace course {
template <class T, int Block> __global__ void reverse(T* p, unsigned char add) {
  extern __shared__ unsigned pool[];
  pool[threadIdx.x] = p[blockIdx.x * Block + threadIdx.x];
  __syncthreads();
  p[blockIdx.x * Block + threadIdx.x] = pool[Block - 1 - threadIdx.x] + add;
}
})";

int main() {
  const char *headerName = "twist.h", *kernelName = "course::reverse<unsigned, 64>", *loweredKernel,
             *loweredBias;
  const char* options[] = {"--gpu-architecture=compute_80", "--std=c++17", "-DFACTOR=2654435761u"};
  nvrtcProgram program;
  size_t size;
  CHECK(nvrtcCreateProgram(&program, source, "kernels.cu", 1, &header, &headerName));
  CHECK(nvrtcAddNameExpression(program, kernelName));
  CHECK(nvrtcAddNameExpression(program, "&bias"));
  CHECK(nvrtcCompileProgram(program, 3, options));
  CHECK(nvrtcGetLoweredName(program, kernelName, &loweredKernel));
  CHECK(nvrtcGetLoweredName(program, "&bias", &loweredBias));
  printf("lowered names: %s %s\n", loweredKernel, loweredBias);
  CHECK(nvrtcGetPTXSize(program, &size));
  vector<char> ptx(size);
  CHECK(nvrtcGetPTX(program, ptx.data()));

  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction plain, reverse;
  CUstream stream;
  CUdeviceptr data, bias;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  char log[1024] = "";
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  CHECK(cuModuleLoadDataEx(&module, ptx.data(), 2, keys, values));
  CHECK(cuModuleGetFunction(&plain, module, "plain"));
  CHECK(cuModuleGetFunction(&reverse, module, loweredKernel));
  CHECK(cuModuleGetGlobal(&bias, &size, module, loweredBias));
  printf("size of bias: %zu\n", size);
  CHECK(nvrtcDestroyProgram(&program));

  vector<u32> h = lcg.draw<u32>(256, ~0u);
  int n = 250;
  unsigned char add = 200;
  const u32 newBias[2] = {1000, 2000};
  void *plainArguments[] = {&data, &n}, *reverseArguments[] = {&data, &add};
  CHECK(cuMemAlloc(&data, 1024));
  CHECK(cuMemcpyHtoD(data, h.data(), 1024));
  CHECK(cuLaunchKernel(plain, 2, 1, 1, 128, 1, 1, 0, nullptr, plainArguments, nullptr));
  CHECK(cuCtxSynchronize());
  CHECK(cuMemcpyDtoH(h.data(), data, 1024));
  show("extern C kernel", h.data(), 1024);
  CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  CHECK(cuLaunchKernel(reverse, 4, 1, 1, 64, 1, 1, 256, stream, reverseArguments, nullptr));
  CHECK(cuStreamSynchronize(stream));
  CHECK(cuMemcpyDtoH(h.data(), data, 1024));
  show("template kernel on a stream", h.data(), 1024);
  CHECK(cuMemcpyHtoD(bias, newBias, sizeof newBias));
  CHECK(cuMemsetD32(data + 64, 0x01020304, 10));
  CHECK(cuLaunchKernel(plain, 8, 1, 1, 32, 1, 1, 0, nullptr, plainArguments, nullptr));
  CHECK(cuCtxSynchronize());
  CHECK(cuMemcpyDtoH(h.data(), data, 1024));
  show("after memset and new constants", h.data(), 1024);
  CHECK(cuStreamDestroy(stream));
  CHECK(cuMemFree(data));
  CHECK(cuModuleUnload(module));
  CHECK(cuCtxSetCurrent(nullptr));
  CHECK(cuDevicePrimaryCtxRelease(device));
}
