#include <cmath>
#include <cstddef>

namespace reference {

// magnitude[i] is the sum of the terms' sizes, which bounds the rounding error.
void evaluatePolynomial(const float* coefficients, int degree, const float* x, double* y,
                        double* magnitude, size_t n) {
  for (size_t i = 0; i < n; ++i) {
    double value = 0;
    double size = 0;
    for (int k = degree; k >= 0; --k) {
      value = value * x[i] + coefficients[k];
      size = size * std::abs(x[i]) + std::abs(coefficients[k]);
    }
    y[i] = value;
    magnitude[i] = size;
  }
}

}  // namespace reference
