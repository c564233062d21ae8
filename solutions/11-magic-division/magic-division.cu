// The rule of this lab: no kernel may execute a divide or a remainder, integer or floating, not
// even for an index. The host may divide. Grid-stride loops are fine.
#include "course.h"

constexpr unsigned kBlock = 256;

// All that a kernel needs in order to divide by one number.
struct Magic {
  uint32_t multiplier;
  uint32_t shift;
};

// Runs on the host, once for each call. The divisor is anything from 1 to 2^32 - 1.
Magic magicFor(uint32_t divisor) {
  Magic magic = {0, 0};
  // BEGIN SOLUTION: Find the shift, and from it the multiplier. Watch what needs 64 bits.
  while ((uint64_t{1} << magic.shift) < divisor) ++magic.shift;

  // The whole multiplier is 2^(32 + shift) / divisor + 1. This is that, less its top bit, 2^32.
  const uint64_t excess = (uint64_t{1} << magic.shift) - divisor;
  magic.multiplier = (excess << 32) / divisor + 1;
  // END SOLUTION
  return magic;
}

// Returns dividend / divisor, for every 32-bit dividend.
__device__ uint32_t quotientOf(uint32_t dividend, Magic magic) {
  // BEGIN SOLUTION: Multiply and shift. __umulhi(a, b) is the high half of a 64-bit product.
  const uint64_t high = __umulhi(dividend, magic.multiplier);
  // Adding the dividend puts the multiplier's top bit back. The sum can take 33 bits.
  return (high + dividend) >> magic.shift;
  // SKELETON: return 0;
  // END SOLUTION
}

// BEGIN SOLUTION

// Unsigned, because the magnitude of INT32_MIN fits no int32_t.
__host__ __device__ uint32_t magnitudeOf(int32_t value) { return value < 0 ? 0u - value : value; }

// END SOLUTION
__global__ void divideUnsignedKernel(const uint32_t* dividends, uint32_t* quotients, size_t n,
                                     Magic magic) {
  // BEGIN SOLUTION: Divide this thread's element.
  const size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i < n) quotients[i] = quotientOf(dividends[i], magic);
  // END SOLUTION
}

__global__ void divideSignedKernel(const int32_t* dividends, int32_t* quotients, size_t n,
                                   Magic magic, bool divisorIsNegative) {
  // BEGIN SOLUTION: Divide this thread's element, rounding toward zero. quotientOf can help.
  const size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i >= n) return;
  const int32_t dividend = dividends[i];
  const uint32_t magnitude = quotientOf(magnitudeOf(dividend), magic);
  quotients[i] = (dividend < 0) != divisorIsNegative ? 0u - magnitude : magnitude;
  // END SOLUTION
}

// quotients[i] = dividends[i] / divisor for i in [0, n). Both are device pointers, and n is any
// length from 1. Dividends and divisors cover the whole 32-bit range; the divisor is never 0.
void divideUnsigned(const uint32_t* dividends, uint32_t* quotients, size_t n, uint32_t divisor) {
  // BEGIN SOLUTION: Launch enough blocks for n elements.
  const unsigned blocks = (n + kBlock - 1) / kBlock;
  divideUnsignedKernel<<<blocks, kBlock>>>(dividends, quotients, n, magicFor(divisor));
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}

// The same, rounded toward zero as in C++: -7 / 2 is -3. Either number may be INT32_MIN, but that
// is never divided by -1.
void divideSigned(const int32_t* dividends, int32_t* quotients, size_t n, int32_t divisor) {
  // BEGIN SOLUTION: Prepare what the signed kernel needs, and launch it.
  const Magic magic = magicFor(magnitudeOf(divisor));
  const unsigned blocks = (n + kBlock - 1) / kBlock;
  divideSignedKernel<<<blocks, kBlock>>>(dividends, quotients, n, magic, divisor < 0);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
