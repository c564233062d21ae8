#pragma once

// For programs that list expressions as X(...): their labels, and their values with one NaN.

#include "recording.h"

template <class T>
__device__ u64 bits(T v) {
  return u64(v);
}
__device__ inline u64 bits(float v) { return v != v ? 0x7fc00000u : __float_as_uint(v); }
__device__ inline u64 bits(double v) {
  return v != v ? 0x7ff8000000000000ull : u64(__double_as_longlong(v));
}
#define LABEL(...) #__VA_ARGS__,
#define STORE(...)          \
  *out = bits(__VA_ARGS__); \
  out += N;
