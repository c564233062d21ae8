#include <cmath>

namespace reference {

// `magnitude` gets the sum of the sizes of each output's terms, which bounds its rounding error.
void convolve(const float* in, double* out, double* magnitude, const float* filter, int width,
              int height, int radius) {
  const int side = 2 * radius + 1;
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const int top = pixel / width - radius;
    const int left = pixel % width - radius;
    double sum = 0;
    double sizes = 0;
    for (int y = top; y < top + side; ++y) {
      for (int x = left; x < left + side; ++x) {
        if (y < 0 || y >= height || x < 0 || x >= width) continue;
        const double term = double{filter[(y - top) * side + x - left]} * in[y * width + x];
        sum += term;
        sizes += std::abs(term);
      }
    }
    out[pixel] = sum;
    magnitude[pixel] = sizes;
  }
}

}  // namespace reference
