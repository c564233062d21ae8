#include "emulator/ptx/tests/helpers.h"

#include <bit>
#include <cstdlib>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::ptx {
namespace {

std::string textOf(const Module& module, const Operand& operand);

std::string textOf(const Module& module, const std::vector<Operand>& operands) {
  std::vector<std::string> parts;
  parts.reserve(operands.size());
  for (const Operand& operand : operands) parts.push_back(textOf(module, operand));
  return joined(parts, " ");
}

std::string textOf(const Module& module, const Operand& operand) {
  using enum Operand::Kind;
  const std::string offset = operand.value == 0 ? "" : formatted("{:+}", operand.value);
  switch (operand.kind) {
    case reg:
      return formatted("{}{}#{}{}{}", operand.negated ? "!" : "",
                       module.functions.back().registers.at(operand.index).name, operand.index,
                       operand.name.empty() ? "" : ".", operand.name);
    case special:
      return operand.name;
    case integer:
      return formatted("{}", operand.value);
    case float32:
      return formatted("f32({})", std::bit_cast<float>(static_cast<std::uint32_t>(operand.value)));
    case float64:
      return formatted("f64({})", std::bit_cast<double>(operand.value));
    case variable:
      return "&" + module.variables.at(operand.index).name + offset;
    case function:
      return module.functions.at(operand.index).name + "()";
    case label:
      return formatted("->{}", operand.index);
    case address:
      return formatted("[{}{}]", textOf(module, operand.items), offset);
    case list:
      return formatted("{{{}}}", textOf(module, operand.items));
    default:
      return "_";
  }
}

}  // namespace

std::string moduleText(std::string_view body, std::string_view globals) {
  return formatted(".version 8.0 .target sm_80 .address_size 64 {}\n.entry kernel() {{\n{}\n}}",
                   globals, body);
}

Module parseKernel(std::string_view body, std::string_view globals) {
  return parse(moduleText(body, globals));
}

std::string errorOf(std::string_view text) {
  try {
    parse(text);
    return "accepted";
  } catch (const ParseError& error) {
    return error.what();
  }
}

std::vector<std::string> listingOf(const Module& module) {
  std::vector<std::string> lines;
  for (const Statement& statement : module.functions.back().body) {
    std::string line = statement.guard ? formatted("@{} ", textOf(module, *statement.guard)) : "";
    line += statement.opcode;
    for (const std::string& modifier : statement.modifiers) line += "." + modifier;
    if (!statement.operands.empty()) line += " " + textOf(module, statement.operands);
    lines.push_back(line);
  }
  return lines;
}

std::string dataFile(std::string_view name) {
  return readFile(formatted("emulator/ptx/tests/data/{}", name));
}

std::string compiledSample(std::string_view extension) {
  const char* build = std::getenv("GPULAB_BUILD");
  return readFile(formatted("{}/tests/ptx-samples/sample.{}", build ? build : "build", extension));
}

}  // namespace gpulab::ptx
