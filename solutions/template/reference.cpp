#include <cmath>

namespace reference {

// A floating-point output is double here. `magnitude` follows it because its tolerance uses one.
void saxpy(float a, const float* x, double* y, double* magnitude, int n) {
  for (int i = 0; i < n; ++i) {
    const double product = double{a} * x[i];
    magnitude[i] = std::abs(product) + std::abs(y[i]);
    y[i] += product;
  }
}

}  // namespace reference
