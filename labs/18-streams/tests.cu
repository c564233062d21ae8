#include "tests.h"

TEST_CASE("1 + 2x + x^2 at five points") {
  const float coefficients[] = {1, 2, 1};
  float *x, *y;
  CUDA_CHECK(cudaMallocHost(&x, 5 * sizeof(float)));  // Pinned, as the contract says.
  CUDA_CHECK(cudaMallocHost(&y, 5 * sizeof(float)));
  for (int i = 0; i < 5; ++i) x[i] = i;

  evaluatePolynomial(coefficients, 2, x, y, 5);

  CHECK(std::vector<float>(y, y + 5) == std::vector<float>{1, 4, 9, 16, 25});
  CUDA_CHECK(cudaFreeHost(x));
  CUDA_CHECK(cudaFreeHost(y));
}
