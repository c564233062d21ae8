#include <algorithm>
#include <cstdint>

namespace reference {

void blur(const uint8_t* in, uint8_t* out, int width, int height, int radius) {
  for (int y = 0; y < height; ++y) {
    const int top = std::max(y - radius, 0);
    const int bottom = std::min(y + radius + 1, height);
    for (int x = 0; x < width; ++x) {
      const int left = std::max(x - radius, 0);
      const int right = std::min(x + radius + 1, width);
      for (int channel = 0; channel < 3; ++channel) {
        int sum = 0;
        for (int row = top; row < bottom; ++row) {
          for (int col = left; col < right; ++col) sum += in[(row * width + col) * 3 + channel];
        }
        out[(y * width + x) * 3 + channel] = sum / ((bottom - top) * (right - left));
      }
    }
  }
}

}  // namespace reference
