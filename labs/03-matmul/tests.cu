#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> a(std::vector<float>{1, 2, 3, 4, 5, 6});
  const DeviceArray<float> b(std::vector<float>{1, 0, 2, 1, 0, 3});
  const DeviceArray<float> c(4);

  matmul(a, b, c, 2, 2, 3);

  CHECK(c.toHost() == std::vector<float>{5, 11, 14, 23});
}
