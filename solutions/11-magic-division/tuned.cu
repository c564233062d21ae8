// With the divide gone, the kernel is a copy, and a copy with one 4-byte load a thread has too few
// bytes in flight to keep memory busy. Here each thread moves 16.
#include "course.h"

constexpr unsigned kBlock = 256;

// Divides by multiplying with 2^32 + multiplier, and shifting right by 32 + shift.
struct UnsignedDivider {
  uint32_t multiplier;
  uint32_t shift = 0;

  explicit UnsignedDivider(uint64_t divisor) {
    while ((divisor - 1) >> shift != 0) ++shift;
    multiplier = (((uint64_t{1} << shift) - divisor) << 32) / divisor + 1;
  }
  __device__ uint32_t operator()(uint32_t dividend) const {
    return (uint64_t{__umulhi(dividend, multiplier)} + dividend) >> shift;
  }
};

// Takes and returns the bits of an int32_t. A sign is a mask: all ones for negative, else 0.
struct SignedDivider {
  UnsignedDivider magnitudes;
  uint32_t divisorSign;

  explicit SignedDivider(int64_t divisor)
      : magnitudes(llabs(divisor)), divisorSign(divisor < 0 ? ~0u : 0u) {}
  __device__ static uint32_t withSign(uint32_t value, uint32_t sign) {
    return (value ^ sign) - sign;
  }
  __device__ uint32_t operator()(uint32_t dividend) const {
    const uint32_t sign = int32_t(dividend) >> 31;
    return withSign(magnitudes(withSign(dividend, sign)), sign ^ divisorSign);
  }
};

// Each thread divides four neighbouring elements.
template <class Divider>
__global__ void divideQuads(const uint32_t* __restrict__ in, uint32_t* __restrict__ out, size_t n,
                            bool aligned, Divider divide) {
  const size_t first = (size_t{blockIdx.x} * kBlock + threadIdx.x) * 4;
  if (aligned && first + 4 <= n) {
    const uint4 quad = *reinterpret_cast<const uint4*>(in + first);
    *reinterpret_cast<uint4*>(out + first) = {divide(quad.x), divide(quad.y), divide(quad.z),
                                              divide(quad.w)};
    return;
  }
  for (int i = 0; i < 4; ++i) {
    if (first + i < n) out[first + i] = divide(in[first + i]);
  }
}

template <class Divider>
void launch(const void* in, void* out, size_t n, Divider divider) {
  const bool aligned = (uintptr_t(in) | uintptr_t(out)) % sizeof(uint4) == 0;
  divideQuads<<<(n - 1) / (4 * kBlock) + 1, kBlock>>>(
      static_cast<const uint32_t*>(in), static_cast<uint32_t*>(out), n, aligned, divider);
  CUDA_CHECK(cudaGetLastError());
}

void divideUnsigned(const uint32_t* dividends, uint32_t* quotients, size_t n, uint32_t divisor) {
  launch(dividends, quotients, n, UnsignedDivider(divisor));
}

void divideSigned(const int32_t* dividends, int32_t* quotients, size_t n, int32_t divisor) {
  launch(dividends, quotients, n, SignedDivider(divisor));
}
