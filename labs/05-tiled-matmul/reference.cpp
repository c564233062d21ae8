#include <cmath>

namespace reference {

// `magnitude` gets the sum of the sizes of each element's terms, which bounds its rounding error.
void tiledMatmul(const float* a, const float* b, double* c, double* magnitude, int m, int n,
                 int k) {
  for (int row = 0; row < m; ++row) {
    for (int i = 0; i < k; ++i) {
      const double factor = a[row * k + i];
      for (int col = 0; col < n; ++col) {
        const double term = factor * b[i * n + col];
        c[row * n + col] += term;
        magnitude[row * n + col] += std::abs(term);
      }
    }
  }
}

}  // namespace reference
