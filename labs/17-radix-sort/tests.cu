#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<uint32_t> keys(std::vector<uint32_t>{2, 0, 2, 1, 1, 3, 0, 2});
  const DeviceArray<uint32_t> values(std::vector<uint32_t>{0, 1, 2, 3, 4, 5, 6, 7});

  sortPairs(keys, values, 8);

  CHECK(keys.toHost() == std::vector<uint32_t>{0, 0, 1, 1, 2, 2, 2, 3});
  CHECK(values.toHost() == std::vector<uint32_t>{1, 6, 3, 4, 0, 2, 7, 5});
}
