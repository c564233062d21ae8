#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<int32_t> rowStarts(std::vector<int32_t>{0, 2, 2, 5});
  const DeviceArray<int32_t> columns(std::vector<int32_t>{0, 2, 1, 2, 3});
  const DeviceArray<float> values(std::vector<float>{3, 1, 2, 4, 1});
  const DeviceArray<float> x(std::vector<float>{1, 2, 3, 4});
  const DeviceArray<float> y(3);

  spmv(rowStarts, columns, values, x, y, 3, 4, 5);

  CHECK(y.toHost() == std::vector<float>{6, 0, 20});
}
