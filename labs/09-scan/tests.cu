#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<int32_t> in(std::vector<int32_t>{3, 1, 7, 0, 4, 1, 6, 3});
  const DeviceArray<int32_t> out(8);

  inclusiveScan(in, out, 8);

  CHECK(out.toHost() == std::vector<int32_t>{3, 4, 11, 11, 15, 16, 22, 25});
}
