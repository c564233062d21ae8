#include <cstddef>
#include <cstdint>

namespace reference {

void divideUnsigned(const uint32_t* dividends, uint32_t* quotients, size_t n, uint32_t divisor) {
  for (size_t i = 0; i < n; ++i) quotients[i] = dividends[i] / divisor;
}

void divideSigned(const int32_t* dividends, int32_t* quotients, size_t n, int32_t divisor) {
  for (size_t i = 0; i < n; ++i) quotients[i] = dividends[i] / divisor;
}

}  // namespace reference
