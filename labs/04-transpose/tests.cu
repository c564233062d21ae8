#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> in(std::vector<float>{1, 2, 3, 4, 5, 6});
  const DeviceArray<float> out(6);

  transpose(in, out, 2, 3);

  CHECK(out.toHost() == std::vector<float>{1, 4, 2, 5, 3, 6});
}
