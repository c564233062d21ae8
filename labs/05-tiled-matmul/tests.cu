#include "tests.h"

TEST_CASE("a dot product that ends inside a tile") {
  const int k = 37;
  const DeviceArray<float> a(std::vector<float>(k, 2));
  const DeviceArray<float> b(std::vector<float>(k, 3));
  const DeviceArray<float> c(1);

  tiledMatmul(a, b, c, 1, 1, k);

  CHECK(c.toHost()[0] == 6 * k);
}
