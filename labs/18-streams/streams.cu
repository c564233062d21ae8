#include "course.h"

constexpr int kMaxDegree = 63;
constexpr unsigned kBlock = 256;
constexpr int kStreams = 4;
constexpr int kChunks = 8;

__constant__ float deviceCoefficients[kMaxDegree + 1];

// y[i] = the polynomial in deviceCoefficients at x[i], for i in [0, n). Both are device pointers.
__global__ void horner(int degree, const float* x, float* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i >= n) return;
  const float point = x[i];
  float value = deviceCoefficients[degree];
  for (int k = degree - 1; k >= 0; --k) value = value * point + deviceCoefficients[k];
  y[i] = value;
}

// y[i] = the sum of coefficients[k] * x[i]^k over k in [0, degree], for i in [0, n).
// All three are HOST pointers: x and y are pinned, and coefficients is not. n is any length from 1,
// even less than kChunks. y must be complete on return. Copy x to the device and y back, in
// chunks that can overlap when n is a million or more.
void evaluatePolynomial(const float* coefficients, int degree, const float* x, float* y, size_t n) {
  // YOUR CODE HERE: Send the coefficients, allocate the device's arrays and create the streams.

  // YOUR CODE HERE: For each chunk, issue its copy in, its kernel and its copy out, so that they
  // run in that order, but the chunks need not wait for each other.

  // YOUR CODE HERE: Wait for the results, and release all that you made.
}
