#include <cmath>

namespace reference {

// A double holds these sums with bits to spare, which a float loop would not.
void reduce(double* data, double* magnitude, int len) {
  double sum = 0;
  double sizes = 0;
  for (int i = 0; i < len; ++i) {
    sum += data[i];
    sizes += std::abs(data[i]);
  }
  data[0] = sum;
  magnitude[0] = sizes;
}

}  // namespace reference
