// What the checks and counters make of tensor instructions.

#include <catch2/catch_test_macros.hpp>

#include "emulator/engine/tests/test_kernel.h"
#include "support/format.h"

namespace gpulab::tensor {
namespace {

using engine::TestKernel;
using Kinds = std::vector<std::string>;

constexpr std::string_view kTile = ".shared .align 128 .b8 tile[4096];";
constexpr std::string_view kEight = "{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}";

Kinds kindsOf(const std::string& body, unsigned words = 256, unsigned threads = 32) {
  TestKernel kernel(body, kTile);
  kernel.run(1, threads, std::vector<std::uint32_t>(words));
  return kernel.kinds(true);
}

Counters countersOf(const std::string& body) {
  TestKernel kernel(body, kTile);
  REQUIRE(kernel.run(1, 32, std::vector<std::uint32_t>(1024)) == engine::Fault::none);
  return kernel.result.profile.counters;
}

std::string loadA(std::string_view space, std::string_view address, unsigned stride) {
  return formatted("wmma.load.a.sync.aligned.row.m16n16k16{}.f16 {}, [{}], {};", space, kEight,
                   address, stride);
}

std::string storeD(std::string_view space, std::string_view address) {
  return formatted(
      "wmma.store.d.sync.aligned.row.m16n16k16{}.f32 [{}], {{%t, %t, %t, %t, %t, %t, %t, %t}}, 16;",
      space, address);
}

TEST_CASE("each 8 x 8 matrix costs the conflicts of its eight rows") {
  const auto conflicts = [](unsigned stride) {
    return countersOf(loadA(".shared", "tile", stride))[Counter::bankConflicts];
  };
  CHECK(conflicts(64) == 4 * 7);
  CHECK(conflicts(16) == 4 * 1);
  CHECK(conflicts(64 + 8) == 0);
}

TEST_CASE("ldmatrix ignores the addresses of lanes that have no row") {
  const Counters counters = countersOf(R"(
      mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 128, %r1;
      setp.ge.u32 %p0, %t, 8; @%p0 mov.u32 %r1, 0x7FFFFFF1;
      ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%r1];)");
  CHECK(counters[Counter::sharedRequests] == 1);
  CHECK(counters[Counter::bankConflicts] == 7);
}

TEST_CASE("a global fragment is read once, though its registers repeat") {
  CHECK(countersOf(loadA(".global", "%buffer", 16))[Counter::globalLoadBytes] == 16 * 16 * 2);
}

TEST_CASE("fragments are checked for bounds and alignment") {
  CHECK(kindsOf(loadA(".global", "%buffer", 16), 128).empty());
  CHECK(kindsOf(loadA(".global", "%buffer", 16), 127) == Kinds{"out-of-bounds"});
  CHECK(kindsOf(storeD(".global", "%buffer"), 255) == Kinds{"out-of-bounds"});
  CHECK(kindsOf(loadA(".shared", "tile", 20)) == Kinds{"misaligned"});
}

TEST_CASE("a fragment's accesses race with other warps, and not with its own") {
  const std::string body = storeD(".global", "%buffer") + "ld.global.u32 %r0, [%own];";
  CHECK(kindsOf(body).empty());
  CHECK(kindsOf(body, 256, 64) == Kinds{"race"});
}

TEST_CASE("unwritten rows of A spoil only the same rows of D") {
  const auto storing = [](std::string_view result) {
    return kindsOf(formatted(R"(
        ld.shared.u32 %r4, [tile]; mov.b32 %r5, 0x3C003C00; mov.b32 %r6, 0;
        mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32
            {{%r0, %r1, %r2, %r3}}, {{%r5, %r4}}, {{%r5}}, {{%r6, %r6, %r6, %r6}};
        st.global.u32 [%own], {};)",
                             result));
  };
  CHECK(storing("%r1").empty());
  CHECK(storing("%r2") == Kinds{"uninitialized"});
}

TEST_CASE("a form that does not exist on compute capability 8.0 is unsupported") {
  for (const char* statement :
       {"mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%r0}, {%r0}, {%r0}, {%r0};",
        "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%rd0}, {%rd0}, {%rd0}, {%rd0};",
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r0}, {%r0}, {%r0}, {%r0};",
        "wmma.load.c.sync.aligned.row.m8n8k4.b128 {%r0}, [%buffer];",
        "wmma.load.a.sync.aligned.col.m8n8k32.s4 {%r0}, [%buffer];",
        "ldmatrix.sync.aligned.m16n16.x1.trans.b8 {%r0, %r1}, [%buffer];"}) {
    CAPTURE(statement);
    CHECK(kindsOf(statement) == Kinds{"unsupported"});
  }
}

}  // namespace
}  // namespace gpulab::tensor
