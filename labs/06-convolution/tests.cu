#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> in(std::vector<float>{1, 2, 4, 8});
  const DeviceArray<float> out(4);
  const float rightMinusLeft[] = {0, 0, 0, -1, 0, 1, 0, 0, 0};

  convolve(in, out, rightMinusLeft, 4, 1, 1);

  CHECK(out.toHost() == std::vector<float>{2, 3, 6, -4});
}
