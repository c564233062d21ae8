#include "tests.h"

TEST_CASE("the handout's example") {
  std::vector<float> grid(4 * 3 * 3, 1.0f);
  const int a = 1 + 4 * (1 + 3 * 1);
  const int b = a + 1;
  grid[a] = 5;
  grid[b] = 2;
  const DeviceArray<float> in(grid);
  const DeviceArray<float> out(grid.size());
  const DeviceArray<float> scratch(grid.size());

  stencil(in, out, scratch, 4, 3, 3, 2, 1.0f, 2.0f);

  grid[a] = 37;
  grid[b] = 10;
  CHECK(out.toHost() == grid);
}
