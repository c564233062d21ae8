#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> in(std::vector<float>{1001, 1000, 1002});
  const DeviceArray<float> out(3);

  softmax(in, out, 1, 3);

  const std::vector<float> shares = out.toHost();
  CHECK_THAT(shares[0], Catch::Matchers::WithinAbs(0.245, 0.001));
  CHECK_THAT(shares[1], Catch::Matchers::WithinAbs(0.090, 0.001));
  CHECK_THAT(shares[2], Catch::Matchers::WithinAbs(0.665, 0.001));
}
