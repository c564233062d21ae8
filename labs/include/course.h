#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime.h>

// Stops the program, and says where and why, if a CUDA runtime call fails. A kernel launch returns
// nothing, so follow it with CUDA_CHECK(cudaGetLastError()).
#define CUDA_CHECK(call) checkCuda((call), #call, __FILE__, __LINE__)

inline void checkCuda(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s:%d: error: %s failed: %s\n", file, line, call, cudaGetErrorString(status));
  exit(EXIT_FAILURE);
}
