#include <cstddef>

namespace reference {

void transpose(const float* in, double* out, int rows, int cols) {
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    for (std::ptrdiff_t col = 0; col < cols; ++col) out[col * rows + row] = in[row * cols + col];
  }
}

}  // namespace reference
