#pragma once

// What the programs of this folder share. Each prints `ok` if its results are right.

#include <cstdio>
#include <vector>

template <class T>
class Buffer {
 public:
  explicit Buffer(size_t count) : count_(count) { cudaMalloc(&data_, count * sizeof(T)); }
  Buffer(size_t count, T (*make)(int)) : Buffer(count) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = make(i);
    cudaMemcpy(data_, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  operator T*() const { return data_; }
  T at(size_t index) const {
    T value;
    cudaMemcpy(&value, data_ + index, sizeof value, cudaMemcpyDeviceToHost);
    return value;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

inline int zero(int) { return 0; }
inline int identity(int i) { return i; }

inline int verdict(bool right) {
  puts(right && cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
  return right ? 0 : 1;
}
