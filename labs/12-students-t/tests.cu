#include "tests.h"

TEST_CASE("the handout's example") {
  const DeviceArray<float> x(std::vector<float>{0, 1, -3});
  const DeviceArray<float> pdf(3);

  studentsTPdf(x, pdf, 3, 1.0f);

  const std::vector<float> got = pdf.toHost();
  CHECK_THAT(got[0], Catch::Matchers::WithinRel(0.3183099f, 4e-5f));
  CHECK_THAT(got[1], Catch::Matchers::WithinRel(0.1591549f, 4e-5f));
  CHECK_THAT(got[2], Catch::Matchers::WithinRel(0.0318310f, 4e-5f));
}
