#pragma once

// What the programs with recorded answers share.

#include <cstdio>
#include <cstdlib>
#include <vector>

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

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;
using std::vector;

struct Random {
  u64 state;
  u32 operator()() {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return u32(state >> 32);
  }
};

inline void show(const char* label, const void* p, size_t bytes) {  // FNV-1a
  u64 h = 14695981039346656037ull;
  for (size_t i = 0; i < bytes; i++)
    h = (h ^ static_cast<const unsigned char*>(p)[i]) * 1099511628211ull;
  printf("%s: %016llx\n", label, h);
}

template <class T>
void showRows(const vector<const char*>& labels, const vector<T>& v) {  // one equal share per label
  for (size_t k = 0, n = v.size() / labels.size(); k < labels.size(); k++)
    show(labels[k], &v[k * n], n * sizeof(T));
}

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
