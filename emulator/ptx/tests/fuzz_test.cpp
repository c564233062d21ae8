// Whatever comes in, the result is a ParseError or a module that keeps the promises of syntax.h.

#include "support/fuzz.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <source_location>

#include "emulator/ptx/fatbin.h"
#include "emulator/ptx/section.h"
#include "emulator/ptx/tests/helpers.h"
#include "support/format.h"

namespace gpulab::ptx {
namespace {

// Far cheaper than Catch2's assertions, of which there would be millions.
void promise(bool kept, std::source_location place = std::source_location::current()) {
  if (!kept) FAIL("the promise on line " << place.line() << " is broken");
}

void checkOperand(const Module& module, const Function& owner, const Operand& operand) {
  using enum Operand::Kind;
  if (operand.kind == reg) promise(operand.index < owner.registers.size());
  if (operand.kind == variable) promise(operand.index < module.variables.size());
  if (operand.kind == function) promise(operand.index < module.functions.size());
  if (operand.kind == label) promise(operand.index <= owner.body.size());
  if (operand.kind == address) {
    promise(operand.items.size() == 1);
    promise(std::ranges::contains(std::array{reg, variable, integer}, operand.items[0].kind));
  }
  for (const Operand& item : operand.items) checkOperand(module, owner, item);
}

void checkFunction(const Module& module, const Function& function) {
  for (const auto* list : {&function.parameters, &function.results}) {
    for (const Operand& parameter : *list) {
      checkOperand(module, function, parameter);
      promise(parameter.kind == Operand::Kind::reg ||
              module.variables[parameter.index].space == Space::param);
    }
  }
  for (const Statement& statement : function.body) {
    promise(statement.position == kNone || statement.position < module.positions.size());
    if (statement.guard) checkOperand(module, function, *statement.guard);
    for (const Operand& operand : statement.operands) checkOperand(module, function, operand);
  }
}

void checkVariable(const Module& module, const Variable& variable) {
  promise(variable.initial.size() <= variable.size && variable.size <= kMaxVariableSize);
  promise(std::has_single_bit(variable.alignment));
  promise(variable.owner == kNone || variable.owner < module.functions.size());
  for (const Relocation& relocation : variable.relocations) {
    promise(relocation.offset + relocation.size <= variable.size && relocation.shift < 64);
    checkOperand(module, {}, relocation.target);
  }
}

void checkSource(const Module& module) {
  for (std::size_t i = 0; i < module.positions.size(); ++i) {
    promise(module.positions[i].inlinedAt == kNone || module.positions[i].inlinedAt < i);
  }
  std::pair<std::uint32_t, std::uint64_t> end;
  for (const SourceObject& object : module.sourceObjects) {
    promise(std::pair(object.variable, object.offset) >= end && object.elementSize != 0);
    end = {object.variable, object.offset + object.size};
    promise(end.second <= module.variables.at(object.variable).size);
  }
  for (const auto& [function, parameters] : module.sourceParameters) {
    promise(parameters.size() == module.functions.at(function).parameters.size());
  }
}

// Returns how many source objects it found, or nothing for a ParseError.
std::optional<std::size_t> parseAndCheck(std::string_view text) {
  try {
    const Module module = parse(text);
    for (const Function& function : module.functions) checkFunction(module, function);
    for (const Variable& variable : module.variables) checkVariable(module, variable);
    checkSource(module);
    return module.sourceObjects.size();
  } catch (const ParseError&) {
    return std::nullopt;
  }
}

// clang-format off
const std::vector<std::string> kWords{
    "{", "}", "(", ")", "[", "]", "[]", "<2>", ",", ";", ":", "|", "@", "!", "-", "=", "\"", "\\", "/*",
    "//", "_", "0", "1", "4294967295", "18446744073709551615", "1<<63", "/-1", "1e999", ".x", ".v4",
    ".reg", ".param", ".global", ".local", ".extern", ".b128", ".pred", ".func", ".texref", "%tid",
    "generic(", "0xFF(", "call ", "bra ", " points", " twice", " targets", " v", " a",
};
// clang-format on

TEST_CASE("mutated PTX", "[fuzz]") {
  const std::string handwritten = dataFile("handwritten.ptx");
  REQUIRE(parseAndCheck(handwritten));
  unsigned accepted = 0;
  fuzz({handwritten, handwritten, handwritten, compiledSample("debug.ptx")}, kWords, 3000,
       [&](std::string_view text) { accepted += parseAndCheck(text).has_value(); });
  CHECK(accepted > 100);
}

// Edits to the text seldom get past the first length field, so these edit the bytes. The symbols go
// back where they were.
TEST_CASE("mutated DWARF", "[fuzz]") {
  const std::string text = compiledSample("debug.ptx");
  for (const char* name : {".debug_info", ".debug_abbrev"}) {
    const std::size_t start = text.find('{', text.find(formatted(".section\t{}", name))) + 1;
    const std::size_t size = text.find('}', start) - start;
    const Section original(std::string_view(text).substr(start, size));
    const std::string_view pristine = original.bytes();
    unsigned described = 0;
    fuzz({std::string(pristine)}, {}, 300, [&](std::string_view bytes) {
      std::string data;
      for (std::size_t i = 0; i < bytes.size();) {
        const auto symbol = i < pristine.size() ? original.symbolAt(&pristine[i]) : "";
        const bool address = !symbol.empty() && !symbol.starts_with('.');
        data += address ? formatted(".b64 {}\n", symbol) : formatted(".b8 {}\n", bytes[i] & 0xFF);
        i += address ? 8 : 1;
      }
      described += parseAndCheck(std::string(text).replace(start, size, data)).value() > 0;
    });
    CHECK(described > 10);
  }
}

TEST_CASE("mutated fatbins", "[fuzz]") {
  unsigned extracted = 0;
  fuzz({compiledSample("plain.fatbin"), compiledSample("lz4.fatbin"), compiledSample("zstd.fatbin"),
        compiledSample("several.fatbin")},
       {}, 3000, [&](std::string_view image) {
         try {
           extracted += extractPtx(std::as_bytes(std::span(image))).has_value();
         } catch (const ParseError& error) {
           promise(std::string_view(error.what()).contains("fatbin"));
         }
       });
  CHECK(extracted > 100);
}

}  // namespace
}  // namespace gpulab::ptx
