#include "support/format.h"

#include <catch2/catch_test_macros.hpp>

TEST_CASE("formatted takes std::format's patterns") {
  CHECK(gpulab::formatted("{} {:#x} {:.1f}", "a", 255, 0.25) == "a 0xff 0.2");
}
