#pragma once

// For the peers that `gpulab bench` times.

#include "course.h"

// Device memory that lasts from call to call, as a library's user would keep it.
inline void* workspace(size_t bytes) {
  static void* memory = nullptr;
  static size_t capacity = 0;
  if (bytes > capacity) {
    CUDA_CHECK(cudaFree(memory));
    CUDA_CHECK(cudaMalloc(&memory, bytes));
    capacity = bytes;
  }
  return memory;
}

// Runs one of CUB's algorithms. It asks for the size of the workspace only when `problem`, a number
// that stands for the problem's size, has changed.
template <class Algorithm>
void runCub(size_t problem, Algorithm algorithm) {
  static size_t known = 0;
  static size_t bytes = 0;
  if (problem != known) CUDA_CHECK(algorithm(nullptr, bytes));
  known = problem;
  CUDA_CHECK(algorithm(workspace(bytes), bytes));
}
