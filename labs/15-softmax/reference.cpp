#include <algorithm>
#include <cmath>
#include <cstddef>

namespace reference {

// `magnitude` gets each result times its condition number: an exponent that is off by d changes
// the result by d times itself.
void softmax(const float* in, double* out, double* magnitude, int rows, int cols) {
  for (int row = 0; row < rows; ++row) {
    const size_t first = static_cast<size_t>(row) * cols;
    const size_t end = first + cols;
    const double largest = *std::max_element(in + first, in + end);
    double sum = 0;
    for (size_t i = first; i < end; ++i) {
      out[i] = std::exp(in[i] - largest);
      sum += out[i];
    }
    for (size_t i = first; i < end; ++i) {
      out[i] /= sum;
      magnitude[i] = out[i] * (std::abs(in[i]) + std::abs(largest));
    }
  }
}

}  // namespace reference
