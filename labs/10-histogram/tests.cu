#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<uint16_t> values(std::vector<uint16_t>{2, 0, 2, 2, 1, 2, 2, 1});
  const DeviceArray<uint32_t> counts(4);

  histogram(values, 8, counts, 4);

  CHECK(counts.toHost() == std::vector<uint32_t>{1, 2, 5, 0});
}
