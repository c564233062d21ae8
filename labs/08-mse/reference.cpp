#include <cstddef>

namespace reference {

void meanSquaredError(const float* predictions, const float* targets, size_t n, double* result) {
  double sum = 0;
  for (size_t i = 0; i < n; ++i) {
    const double error = double{predictions[i]} - targets[i];
    sum += error * error;
  }
  *result = sum / static_cast<double>(n);
}

}  // namespace reference
