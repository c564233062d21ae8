#include "tests.h"

TEST_CASE("a row of three pixels") {
  const DeviceArray<uint8_t> in(std::vector<uint8_t>{90, 0, 0, 0, 90, 0, 0, 0, 91});
  const DeviceArray<uint8_t> out(9);

  blur(in, out, 3, 1, 1);

  CHECK(out.toHost() == std::vector<uint8_t>{45, 45, 0, 30, 30, 30, 0, 45, 45});
}
