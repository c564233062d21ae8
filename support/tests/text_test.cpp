#include "support/text.h"

#include <catch2/catch_test_macros.hpp>

namespace gpulab {
namespace {

using namespace std::string_literals;

TEST_CASE("printable keeps text and disarms the rest") {
  CHECK(printable("größe\t√\n") == "größe\t√\n");
  CHECK(printable("\x1b[2J\r\0"s) == R"(\x1b[2J\x0d\x00)");
  CHECK(printable("\xC2\x9B\xFF\xE2\x80") == R"(\xc2\x9b\xff\xe2\x80)");
}

TEST_CASE("decodeText follows the byte-order mark") {
  CHECK(decodeText("\xEF\xBB\xBFö") == "ö");
  CHECK(decodeText("\xFF\xFEx\0\xF6\0"s) == "xö");
  CHECK(decodeText("\xFE\xFF\0x\0\xF6"s) == "xö");
  CHECK(decodeText("\xF6") == "\xF6");
}

TEST_CASE("a suggestion is the nearest name, and only if it is near") {
  const std::vector<std::string> known{"scan", "stencil", "softmax"};
  CHECK(suggestion("Stencl", known) == " Did you mean `stencil`?");
  CHECK(suggestion("sof", known) == " Did you mean `softmax`?");
  CHECK(suggestion("histogram", known).empty());
  CHECK(suggestion("scan", {}).empty());
}

TEST_CASE("wrapped breaks at spaces and loses no word") {
  const std::string word(60, 'a');
  CHECK(wrapped(word + ' ' + word + " b", "  ", "> ") == "> " + word + "\n  " + word + " b\n");
  CHECK(wrapped(word + word, "") == word + word + '\n');
}

}  // namespace
}  // namespace gpulab
