#include <algorithm>
#include <cmath>

namespace reference {

// In phases, like the kernel: a CPU's cache gains from them as shared memory does.
// `sizes` gets the sum of the sizes of each element's terms, which bounds its rounding error.
void tiledMatmul(const float* a, const float* b, double* c, double* sizes, int m, int n, int k) {
  constexpr int kPhase = 16;
  for (int start = 0; start < k; start += kPhase) {
    const int end = std::min(start + kPhase, k);
    for (int element = 0; element < m * n; ++element) {
      const float* rowOfA = &a[element / n * k];
      const float* columnOfB = &b[element % n];
      for (int i = start; i < end; ++i) {
        const double product = double{rowOfA[i]} * columnOfB[i * n];
        c[element] += product;
        sizes[element] += std::abs(product);
      }
    }
  }
}

}  // namespace reference
