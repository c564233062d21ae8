// Copy in, compute, copy out, each for the whole array: what the lab sets out to beat.
#include "course.h"

constexpr unsigned kBlock = 256;

__constant__ float terms[64];

__global__ void evaluateInPlace(int degree, float* points, size_t n) {
  const size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i >= n) return;
  float value = 0.0f;
  for (int k = degree; k >= 0; --k) value = value * points[i] + terms[k];
  points[i] = value;
}

void evaluatePolynomial(const float* coefficients, int degree, const float* x, float* y, size_t n) {
  float* points;
  CUDA_CHECK(cudaMalloc(&points, n * sizeof(float)));
  CUDA_CHECK(cudaMemcpyToSymbol(terms, coefficients, (degree + 1) * sizeof(float)));
  CUDA_CHECK(cudaMemcpy(points, x, n * sizeof(float), cudaMemcpyHostToDevice));
  evaluateInPlace<<<(n + kBlock - 1) / kBlock, kBlock>>>(degree, points, n);
  CUDA_CHECK(cudaMemcpy(y, points, n * sizeof(float), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaFree(points));
}
