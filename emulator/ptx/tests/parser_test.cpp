#include <catch2/catch_test_macros.hpp>
#include <cstring>

#include "emulator/ptx/tests/helpers.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::ptx {
namespace {

using Lines = std::vector<std::string>;

Lines listing(std::string_view body, std::string_view globals = "") {
  return listingOf(parseKernel(body, globals));
}

std::string constant(std::string_view expression) {
  return listing(formatted("op {};", expression)).at(0).substr(3);
}

Variable lastVariable(std::string_view globals) {
  return parseKernel("", globals).variables.back();
}

template <class T>
std::vector<T> valuesOf(const Variable& variable) {
  std::vector<T> values(variable.size / sizeof(T));
  std::memcpy(values.data(), variable.initial.data(), variable.initial.size());
  return values;
}

TEST_CASE("operands of every kind") {
  CHECK(listing(R"(.reg .b32 %r<9>, t; .reg .pred p, q; .reg .b64 a;
      @!p ld.global.L2::128B.v2.f32 {%r8, _}, [a+-8];
      setp.lt.and.s32 p|q, t, %tid.x, !q;
      st.u32 [table + 2*4], WARP_SZ; ld.u32 t, [64]; ld.u32 t, table[3]; mov.u64 a, table[3];
      mov.u64 a, table-4; vmad.s32 t.h1, -t.b0, %laneid;
      tex.2d.v4.f32.s32 {t, t}|p, [image, {t, t}]; ret;)",
                ".global .u32 table[4]; .global .texref image = { filter_mode = nearest };") ==
        Lines{"@!p#0 ld.global.L2::128B.v2.f32 {%r8#1 _} [a#2-8]",
              "setp.lt.and.s32 {p#0 q#3} t#4 %tid.x !q#3", "st.u32 [&table+8] 32",
              "ld.u32 t#4 [64]", "ld.u32 t#4 [&table+12]", "mov.u64 a#2 &table+12",
              "mov.u64 a#2 &table-4", "vmad.s32 t#4.h1 !t#4.b0 %laneid",
              "tex.2d.v4.f32.s32 {{t#4 t#4} p#0} {&image {t#4 t#4}}", "ret"});
}

TEST_CASE("an operand that needs arithmetic gets statements of its own") {
  CHECK(listing(".reg .b32 r; L: mul r, r+4; bra L;") ==
        Lines{"add.s32 add#1 r#0 4", "mul r#0 add#1", "bra ->0"});
  CHECK(listing(".reg .b32 r; .shared .f64 x[9]; ld.shared x[r];") ==
        Lines{"mov.u64 mov#1 &x", "mad.wide.u32 mad#2 r#0 8 mov#1", "ld.shared [mad#2]"});
  CHECK(listing(".reg .b64 r; .shared .f64 x[9]; ld x[r];") ==
        Lines{"cvta.shared.u64 cvta#1 &x", "mad.lo.u64 mad#2 r#0 8 cvta#1", "ld [mad#2]"});
}

TEST_CASE("vector registers are lists of scalars") {
  CHECK(listing(".reg .v2 .f32 v; mov v, {v.y, v.r}; mov %ntid;") ==
        Lines{"mov {v.x#0 v.y#1} {v.y#1 v.x#0}", "mov {%ntid.x %ntid.y %ntid.z 0}"});
}

TEST_CASE("an inner scope hides registers, one by one") {
  CHECK(listing(R"(.reg .b32 %r<20>, t; op t, %r1, %r12;
      { .reg .b32 t, %r<2>; op t, %r1, %r12; { .reg .b32 %r12; op t, %r12; } }
      { .reg .b32 t; op t; } op t, %r1;)") == Lines{"op t#0 %r1#1 %r12#2", "op t#3 %r1#4 %r12#2",
                                                    "op t#3 %r12#5", "op t#6", "op t#0 %r1#1"});
}

TEST_CASE("a label belongs to its scope, even before it is defined") {
  CHECK(listing("L: a; { bra L; bra end; L: b; } { L: bra L; } bra L; end:") ==
        Lines{"a", "bra ->3", "bra ->6", "b", "bra ->4", "bra ->0"});
}

TEST_CASE("jump tables, calls and aliases") {
  CHECK(listing("T: .branchtargets B<2>, C; brx.idx 0, T; B1: a; B0: b; C: c;")[0] ==
        "brx.idx 0 {->2 ->1 ->3}");
  const Module module = parse(moduleText(R"(.reg .b64 f; .param .b32 x;
      P: .callprototype (.param .b32 _) _ (.param .b32 _); Q: .calltargets real;
      call.uni (x), f, (x, (1+2)), P; call f, (), Q; call other;)",
                                         ".func real() {} .func other(); .global .u64 p = other;") +
                              ".alias other, real;");
  CHECK(listingOf(module) == Lines{"call.uni {&x} f#0 {&x 3} _", "call f#0 {} _", "call real()"});
  CHECK(module.variables[0].relocations.at(0).target.index == 0);
}

TEST_CASE("literals and constant expressions") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0x1eU+0X1E-017-0b11", "42"},
      {"18446744073709551615", "-1"},
      {"0f3FC00000", "f32(1.5)"},
      {"-0F3fc00000", "f32(-1.5)"},
      {"0d3FF8000000000000", "f64(1.5)"},
      {"1.e+2 - .5*2E-1*10.", "f64(99)"},
      {"1+2*3<<1|1", "15"},
      {"10-3-2", "5"},
      {"-7/2", "-3"},
      {"-8>>1", "-4"},
      {"(.u64)-8>>62", "3"},
      {"-1<0U", "0"},
      {"-1 % 10", "5"},
      {"~0>0", "1"},
      {"!3||2&&1.5>1", "1"},
      {"0?1:0?2:WARP_SZ/2", "16"},
      {"1<<64", "0"},
      {"(1<<63)/-1", "-9223372036854775808"},
  };
  for (const auto& [expression, value] : cases) {
    CAPTURE(expression);
    CHECK(constant(expression) == value);
  }
}

TEST_CASE("initialisers") {
  CHECK(valuesOf<short>(lastVariable(".const .s16 x[][3] = {{1}, {-2, 3}};")) ==
        std::vector<short>{1, 0, 0, -2, 3, 0});
  CHECK(valuesOf<float>(lastVariable(".global .v2 .f32 x[2] = {{1.5, 0f40000000}, {3}};")) ==
        std::vector<float>{1.5, 2, 3, 0});
  CHECK(valuesOf<double>(lastVariable(".global .f64 x = 0f40000000;")) == std::vector<double>{2});

  const Variable packed = lastVariable(
      ".global .u32 a; .global .u8 x[3] = {0xFF00(0x1234), 0xFF0000(generic(a)+4), 0xFF(x)};");
  CHECK(packed.initial.at(0) == std::byte{0x12});
  REQUIRE(packed.relocations.size() == 2);
  const Relocation& byte = packed.relocations[0];
  CHECK((byte.offset == 1 && byte.size == 1 && byte.shift == 16 && byte.generic));
  CHECK((byte.target.index == 0 && byte.target.value == 4));
  CHECK((packed.relocations[1].target.index == 1 && !packed.relocations[1].generic));
}

TEST_CASE("declarations") {
  const Variable dynamic = lastVariable(".extern .shared .align 16 .b8 tile[];");
  CHECK((dynamic.external && dynamic.size == 0 && dynamic.alignment == 16));
  CHECK(lastVariable(".global .attribute(.managed) .u32 x;").managed);
  CHECK(lastVariable(".global .b128 x;").alignment == 16);
  CHECK(lastVariable(".global .u32 x<3>;").name == "x2");

  const Module merged = parseKernel(
      "", ".extern .global .u32 x[]; .weak .global .u32 x[2]; .extern .global .u32 x[];");
  REQUIRE(merged.variables.size() == 1);
  CHECK((merged.variables[0].size == 8 && merged.variables[0].visible &&
         !merged.variables[0].external));
}

TEST_CASE("a function is one Function, with its definition's parameters") {
  const Module module = parse(R"(.version 9.0 .target sm_90a, debug
      .func f(.param .b32 announced); .extern .func (.param .b32 _) g(.param .b64 _) .noreturn;
      .visible .func f(.reg .b32 defined) { ret; } .func f(.param .b32 again);
      .entry k(.param .u64 .ptr.global.align 64 p) .maxntid 64, 2 .minnctapersm 1 .pragma "x"; {})");
  CHECK((module.target == 90 && module.debug));
  REQUIRE(module.functions.size() == 3);
  const auto& [f, g, k] = std::tie(module.functions[0], module.functions[1], module.functions[2]);
  CHECK((f.defined && f.visible && f.registers.at(f.parameters.at(0).index).name == "defined"));
  CHECK((!g.defined && g.results.size() == 1 &&
         module.variables.at(g.parameters.at(0).index).size == 8));
  CHECK(module.variables.at(k.parameters.at(0).index).alignment == 8);
  CHECK(k.maxThreads == std::array<std::uint32_t, 3>{64, 2, 1});
  CHECK(module.variables.size() == 3);
}

TEST_CASE("inline chains follow the latest position of each call site") {
  const Module module = parse(moduleText(R"(a;
      .loc 1 10 1
      .loc 1 5 2, function_name $L__s+4, inlined_at 1 10 1
      .loc 2 1 3, function_name $L__s, inlined_at 1 5 2
      b;
      .loc 1 5 2, function_name $L__s, inlined_at 1 20 1
      .loc 2 1 3, function_name $L__s, inlined_at 1 5 2
      c;)") + R"(.file 1 "caf\303\251 \"1\"\\.cu", 0, 9 .file 2 "/include" "b.h")");
  const auto linesAt = [&](std::size_t statement) {
    std::vector<unsigned> lines;
    for (auto at = module.functions[0].body.at(statement).position; at != kNone;
         at = module.positions[at].inlinedAt) {
      lines.push_back(module.positions[at].line);
    }
    return lines;
  };
  CHECK(linesAt(0).empty());
  CHECK(linesAt(1) == std::vector<unsigned>{1, 5, 10});
  CHECK(linesAt(2) == std::vector<unsigned>{1, 5, 20});
  CHECK(module.files.at(1) == "café \"1\"\\.cu");
  CHECK(module.files.at(2) == "/include/b.h");
}

TEST_CASE("comments, line ends and a final null byte change nothing") {
  const std::string text =
      moduleText("a; /* b;\n */ c; // d;\n e;") + ".section .x { // }\n .b8 1 }";
  for (const std::string& variant : {text, replaced(text, "\n", "\r\n"), text + '\0'}) {
    const Module module = parse(variant);
    CHECK(listingOf(module) == Lines{"a", "c", "e"});
    CHECK(module.functions[0].body[2].ptxLine == 5);
  }
}

TEST_CASE("an error names its line and cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {".reg .b32 %r<2>; mov %r2, 0;", "'%r2' is not declared"},
      {"{ L: } bra L;", "'L' is not declared"},
      {"L: L: a;", "'L' is declared twice"},
      {".reg .b32 a, a;", "'a' is declared twice"},
      {".reg .b32 a; @a ret;", "'a' is not a predicate"},
      {".reg .e4m3 a;", "'.e4m3' is not a type"},
      {".local .align 3 .b8 a;", "an alignment must be a power of two"},
      {".shared .b8 a = 1;", "'a' cannot have an initialiser"},
      {".global .b8 a[1] = {1, 2};", "'a' has too many values"},
      {"mov 1 2;", "expected ';' but found '2'"},
      {"mov 1/0;", "division by zero in a constant"},
      {"mov 0f1234;", "'0f1234' is not a number that fits 64 bits"},
      {"mov \x1b;", "unexpected byte 0x1b"},
      {"/* a;", "this comment is never closed"},
  };
  for (const auto& [body, message] : cases)
    CHECK(errorOf(moduleText(body)) == "PTX line 3: " + message);
  CHECK(errorOf("") == "PTX line 1: expected '.version' but the text ends");
}

TEST_CASE("limits are enforced before the memory is spent") {
  const auto refuses = [](const std::string& body, std::string_view cause) {
    return errorOf(moduleText(body)).contains(cause);
  };
  CHECK(refuses(std::string(100'000, '{'), "nested more than 200 deep"));
  for (const char opener : std::string_view("({-~")) {
    CHECK(refuses("op " + std::string(100'000, opener), "nested more than 200 deep"));
  }
  CHECK(refuses(".local .b64 a[1<<20][1<<20];", "an array of more than"));
  CHECK(refuses(".global .b8 a[2][1<<30] = {{1}, {2}};", "initialisers cover more than"));
  CHECK(refuses(".local .b8 a<4000000000>;", "numbered variables"));
  CHECK(refuses("T: .branchtargets L<4000000000>;", "jump table rows"));
  CHECK(parseKernel(".reg .b32 r<4000000000>; op r3999999999;").functions[0].registers.size() == 1);
}

}  // namespace
}  // namespace gpulab::ptx
