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
  // YOUR CODE HERE: Find the shift, and from it the multiplier. Watch what needs 64 bits.
  return magic;
}

// Returns dividend / divisor, for every 32-bit dividend.
__device__ uint32_t quotientOf(uint32_t dividend, Magic magic) {
  // YOUR CODE HERE: Multiply and shift. __umulhi(a, b) is the high half of a 64-bit product.
  return 0;
}

__global__ void divideUnsignedKernel(const uint32_t* dividends, uint32_t* quotients, size_t n,
                                     Magic magic) {
  // YOUR CODE HERE: Divide this thread's element.
}

__global__ void divideSignedKernel(const int32_t* dividends, int32_t* quotients, size_t n,
                                   Magic magic, bool divisorIsNegative) {
  // YOUR CODE HERE: Divide this thread's element, rounding toward zero. quotientOf can help.
}

// quotients[i] = dividends[i] / divisor for i in [0, n). Both are device pointers, and n is any
// length from 1. Dividends and divisors cover the whole 32-bit range; the divisor is never 0.
void divideUnsigned(const uint32_t* dividends, uint32_t* quotients, size_t n, uint32_t divisor) {
  // YOUR CODE HERE: Launch enough blocks for n elements.
}

// The same, rounded toward zero as in C++: -7 / 2 is -3. Either number may be INT32_MIN, but that
// is never divided by -1.
void divideSigned(const int32_t* dividends, int32_t* quotients, size_t n, int32_t divisor) {
  // YOUR CODE HERE: Prepare what the signed kernel needs, and launch it.
}
