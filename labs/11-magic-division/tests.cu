#include "tests.h"

// Your own tests may divide: the rule is for the file that you hand in.
__global__ void dividePlainly(const uint32_t* dividends, uint32_t* quotients, uint32_t divisor) {
  quotients[threadIdx.x] = dividends[threadIdx.x] / divisor;
}

TEST_CASE("the same quotients as plain division on the device") {
  const DeviceArray<uint32_t> dividends(std::vector<uint32_t>{0, 6, 7, 100, 0xffffffff});
  const DeviceArray<uint32_t> byMagic(5);
  const DeviceArray<uint32_t> byDivision(5);

  divideUnsigned(dividends, byMagic, 5, 7);
  dividePlainly<<<1, 5>>>(dividends, byDivision, 7);

  CHECK(byMagic.toHost() == byDivision.toHost());
}
