#include "support/fuzz.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <set>

namespace gpulab {
namespace {

std::vector<std::string> variantsFrom(std::uint64_t seed) {
  Mutator mutator({"one two three", ""}, {"WORD"}, seed);
  std::vector<std::string> variants(200);
  std::ranges::generate(variants, [&] { return mutator.next(); });
  return variants;
}

TEST_CASE("mutations are varied, and the same for the same seed") {
  const auto variants = variantsFrom(1);
  CHECK(variants == variantsFrom(1));
  CHECK(variants != variantsFrom(2));
  CHECK(std::set(variants.begin(), variants.end()).size() > 100);
  CHECK(std::ranges::any_of(variants, [](const auto& text) { return text.contains("WORD"); }));
}

}  // namespace
}  // namespace gpulab
