#include <cmath>
#include <cstdint>

namespace reference {

// `magnitude` gets each row's worst rounding error in epsilons: half of one, of the sum of the
// terms' sizes, for each entry.
void spmv(const int32_t* rowStarts, const int32_t* columns, const float* values, const float* x,
          double* y, double* magnitude, int rows, int /*cols*/, int /*nonzeros*/) {
  for (int row = 0; row < rows; ++row) {
    double sizes = 0;
    for (int j = rowStarts[row]; j < rowStarts[row + 1]; ++j) {
      const double term = double{values[j]} * x[columns[j]];
      y[row] += term;
      sizes += std::abs(term);
    }
    magnitude[row] = sizes * (2 + (rowStarts[row + 1] - rowStarts[row]) / 2.0);
  }
}

}  // namespace reference
