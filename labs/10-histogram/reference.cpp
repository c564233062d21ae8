#include <cstdint>

namespace reference {

void histogram(const uint16_t* values, int n, uint32_t* counts, int /*bins*/) {
  for (int i = 0; i < n; ++i) ++counts[values[i]];
}

}  // namespace reference
