#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace reference {

void stencil(const float* in, double* out, int nx, int ny, int nz, int steps, float c0, float c1) {
  const std::ptrdiff_t plane = nx * ny;
  std::vector<double> from(in, in + plane * nz);
  std::vector<double> to = from;  // So both have the faces.
  for (int step = 0; step < steps; ++step) {
    for (int z = 1; z < nz - 1; ++z) {
      for (int y = 1; y < ny - 1; ++y) {
        const double* row = &from[z * plane + y * nx];
        double* result = &to[z * plane + y * nx];
        for (int x = 1; x < nx - 1; ++x) {
          const double neighbours =
              row[x + plane] + row[x - plane] + row[x + nx] + row[x - nx] + row[x + 1] + row[x - 1];
          result[x] = c1 * neighbours - c0 * row[x];
        }
      }
    }
    std::swap(from, to);
  }
  std::copy(from.begin(), from.end(), out);
}

}  // namespace reference
