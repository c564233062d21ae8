#pragma once

// For your own tests. `make mytests` runs them; they are never scored.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <vector>

#ifdef __CUDACC__
#include "course.h"

// Device memory that frees itself. It converts to the pointer that an entry function takes.
template <class T>
class DeviceArray {
 public:
  // Uninitialised, as the grader's outputs are.
  explicit DeviceArray(size_t size) : size_(size) {
    CUDA_CHECK(cudaMalloc(&data_, size * sizeof(T)));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    CUDA_CHECK(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { CUDA_CHECK(cudaFree(data_)); }

  operator T*() const { return data_; }

  std::vector<T> toHost() const {
    std::vector<T> values(size_);
    CUDA_CHECK(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};
#else
#include "opencl.h"
#endif

// Generated from lab.toml: the entry functions, and their twins in `namespace reference`.
#include "entries.h"
