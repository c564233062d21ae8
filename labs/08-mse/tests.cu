#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> predictions(std::vector<float>{1, 2, 3, 4});
  const DeviceArray<float> targets(std::vector<float>{1, 0, 4, 1});
  const DeviceArray<float> result(1);

  meanSquaredError(predictions, targets, 4, result);

  CHECK(result.toHost()[0] == 3.5f);
}
