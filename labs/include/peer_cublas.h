#pragma once

// For the peers that `gpulab bench` times.

#include <cublas_v2.h>

#include "course.h"

inline void checkCublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fprintf(stderr, "cuBLAS reports: %s\n", cublasGetStatusString(status));
  exit(EXIT_FAILURE);
}

// In its default mode, which keeps to single precision.
inline cublasHandle_t cublas() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) checkCublas(cublasCreate(&handle));
  return handle;
}
