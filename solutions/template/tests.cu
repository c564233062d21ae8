#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> x(std::vector<float>{1, 2, 3});
  const DeviceArray<float> y(std::vector<float>{10, 20, 30});

  saxpy(2.0f, x, y, 3);

  CHECK(y.toHost() == std::vector<float>{12, 24, 36});
}
