#include "emulator/ptx/fatbin.h"

#include <catch2/catch_test_macros.hpp>

#include "emulator/ptx/tests/helpers.h"

namespace gpulab::ptx {
namespace {

std::optional<std::string> ptxOf(std::string_view image) {
  return extractPtx(std::as_bytes(std::span(image)));
}

TEST_CASE("compressed PTX comes out the same as plain") {
  const std::string plain = ptxOf(compiledSample("plain.fatbin")).value();
  CHECK(plain.contains(".entry sample"));
  CHECK_FALSE(plain.contains('\0'));
  for (const char* extension : {"lz4.fatbin", "zstd.fatbin"}) {
    const std::string image = compiledSample(extension);
    CHECK(image.size() < plain.size());
    CHECK(ptxOf(image) == plain);
  }
}

TEST_CASE("the newest PTX that compute capability 8.0 can run is chosen") {
  CHECK(parse(ptxOf(compiledSample("several.fatbin")).value()).target == 80);
  CHECK(parse(ptxOf(compiledSample("newer.fatbin")).value()).target == 86);
  CHECK_FALSE(ptxOf(compiledSample("machine-code.fatbin")));
}

TEST_CASE("a damaged fatbin is refused") {
  std::string image = compiledSample("zstd.fatbin");
  for (std::size_t size = 0; size < image.size(); size += 37) {
    CHECK_THROWS_AS(ptxOf(image.substr(0, size)), ParseError);
  }
  CHECK_THROWS_AS(ptxOf("x" + image.substr(1)), ParseError);
  image.at(image.find("\x28\xB5\x2F\xFD")) = 0;  // zstd's own magic number
  CHECK_THROWS_AS(ptxOf(image), ParseError);
}

}  // namespace
}  // namespace gpulab::ptx
