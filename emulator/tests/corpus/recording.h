#pragma once

// Repeatable inputs, and outputs as short hashes.

#include <cstdio>
#include <vector>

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
  template <class T>
  vector<T> draw(size_t count, u32 mask) {
    vector<T> values(count);
    for (T& value : values) value = T((*this)() & mask);
    return values;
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
