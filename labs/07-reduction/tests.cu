#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> data(std::vector<float>{3, 1, 7, 0, 4, 1, 6});

  reduce(data, 7);

  CHECK(data.toHost()[0] == 22.0f);
}
