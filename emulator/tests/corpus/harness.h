#pragma once

// Launches and buffers for the programs with recorded answers.

#include <cstdio>
#include <cstdlib>

#include "recording.h"

#define CHECK(...)                                             \
  do {                                                         \
    cudaError_t e_ = (__VA_ARGS__);                            \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
#define FINISH()                    \
  do {                              \
    CHECK(cudaGetLastError());      \
    CHECK(cudaDeviceSynchronize()); \
  } while (0)
#define RUN(kernel, grid, block, result, ...)         \
  do {                                                \
    kernel<<<grid, block>>>(__VA_ARGS__);             \
    FINISH();                                         \
    show(#kernel, result.get().data(), result.bytes); \
  } while (0)

template <class T>
struct Buffer {  // device array: a copy of a vector, or zeros
  T* p;
  size_t n, bytes;
  explicit Buffer(const vector<T>& h) : n(h.size()), bytes(n * sizeof(T)) {
    CHECK(cudaMalloc(&p, bytes));
    CHECK(cudaMemcpy(p, h.data(), bytes, cudaMemcpyHostToDevice));
  }
  explicit Buffer(size_t count) : Buffer(vector<T>(count)) {}
  ~Buffer() { CHECK(cudaFree(p)); }
  vector<T> get() const {
    vector<T> h(n);
    CHECK(cudaMemcpy(h.data(), p, bytes, cudaMemcpyDeviceToHost));
    return h;
  }
};
