#pragma once

// What every OpenCL host program needs: a device, a queue, and the kernels built for that device.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

// Stops the program, and says where and why, if an OpenCL call fails.
#define CL_CHECK(call) checkOpenCl((call), #call, __FILE__, __LINE__)

inline void checkOpenCl(cl_int status, const char* call, const char* file, int line) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s:%d: error: %s failed with OpenCL error %d\n", file, line, call, status);
  exit(EXIT_FAILURE);
}

struct OpenCl {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
};

// The first device of that type on any platform, or null.
inline cl_device_id findDevice(cl_device_type type) {
  constexpr cl_uint kMostPlatforms = 16;
  cl_platform_id platforms[kMostPlatforms];
  cl_uint count = 0;
  clGetPlatformIDs(kMostPlatforms, platforms, &count);
  for (cl_uint i = 0; i < count && i < kMostPlatforms; ++i) {
    cl_device_id device = nullptr;
    if (clGetDeviceIDs(platforms[i], type, 1, &device, nullptr) == CL_SUCCESS) return device;
  }
  return nullptr;
}

inline cl_program buildProgram(cl_context context, cl_device_id device, const char* file) {
  FILE* stream = fopen(file, "r");
  char* source = nullptr;
  size_t capacity = 0;
  if (stream == nullptr || getdelim(&source, &capacity, '\0', stream) < 0) {
    fprintf(stderr, "%s: error: cannot read any kernel from this file\n", file);
    exit(EXIT_FAILURE);
  }
  fclose(stream);

  cl_int status = CL_SUCCESS;
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  CL_CHECK(status);
  free(source);
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) == CL_SUCCESS) return program;

  size_t size = 0;
  CL_CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
  char* log = static_cast<char*>(calloc(size + 1, 1));
  CL_CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, nullptr));
  printf("%s\n", log);
  exit(EXIT_FAILURE);
}

// On a GPU or, if there is none, on any other device of that type.
inline OpenCl openQueue(cl_device_type type) {
  OpenCl cl{};
  if (type & CL_DEVICE_TYPE_GPU) cl.device = findDevice(CL_DEVICE_TYPE_GPU);
  if (cl.device == nullptr) cl.device = findDevice(type);
  if (cl.device == nullptr) {
    fprintf(stderr, "error: found no OpenCL device\n");
    exit(EXIT_FAILURE);
  }
  cl_int status = CL_SUCCESS;
  cl.context = clCreateContext(nullptr, 1, &cl.device, nullptr, nullptr, &status);
  CL_CHECK(status);
  cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, &status);
  CL_CHECK(status);
  return cl;
}

// Builds the kernels in `file` for the best device there is.
inline OpenCl openDevice(const char* file) {
  OpenCl cl = openQueue(CL_DEVICE_TYPE_ALL);
  cl.program = buildProgram(cl.context, cl.device, file);
  return cl;
}
