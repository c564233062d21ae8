#include "tests.h"

TEST_CASE("the handout's example") {
  const std::vector<float> a = {1, 2, 3, 4, 5};
  const std::vector<float> b = {10, 20, 30, 40, 50};
  std::vector<float> sum(5);

  vectorAdd(a.data(), b.data(), sum.data(), 5);

  CHECK(sum == std::vector<float>{11, 22, 33, 44, 55});
}
