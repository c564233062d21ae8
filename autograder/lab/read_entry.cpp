#include <algorithm>
#include <ranges>

#include "autograder/lab/reading.h"
#include "autograder/lab/sizes.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

// Splits "const float* in" before its name.
std::pair<std::string_view, std::string_view> splitDeclaration(std::string_view text) {
  text = trimmed(text);
  std::size_t start = text.size();
  while (start > 0 && isNameCharacter(text[start - 1])) --start;
  return {trimmed(text.substr(0, start)), text.substr(start)};
}

Argument parseParameter(std::string_view text, const TomlValue& signature) {
  auto [type, name] = splitDeclaration(text);
  Argument argument{.name = std::string(name), .type = std::string(type)};
  constexpr std::string_view kConst = "const ";
  const bool isConst = type.starts_with(kConst);
  if (isConst) type.remove_prefix(kConst.size());
  if (type.ends_with('*')) {
    argument.role = isConst ? Argument::Role::in : Argument::Role::out;
    type.remove_suffix(1);
  }
  const std::optional<Element> element = parseElement(trimmed(type));
  if (!element || name.empty()) {
    signature.fail(
        formatted("`{}` is not a named number, or a named pointer to numbers", trimmed(text)));
  }
  argument.element = *element;
  return argument;
}

Entry parseSignature(const TomlValue& signature) {
  const std::string_view text = trimmed(signature.text());
  const std::size_t open = text.find('(');
  const auto [result, name] = splitDeclaration(text.substr(0, open));
  if (result != "void" || open == std::string_view::npos || !text.ends_with(')')) {
    signature.fail("a signature has the form `void name(type name, ...)`");
  }
  Entry entry{.name = std::string(name), .signature = std::string(text)};
  for (const auto part : std::views::split(text.substr(open + 1, text.size() - open - 2), ',')) {
    entry.arguments.push_back(parseParameter(std::string_view(part), signature));
  }
  return entry;
}

void readBuffer(const TomlValue& table, Argument& buffer) {
  table.allowOnly({"shape", "role", "memory", "tolerance", "checked", "picture"});
  for (const TomlValue& size : table.at("shape").list())
    buffer.shape.push_back(readExpression(size));
  if (buffer.shape.empty()) table.fail("a shape needs at least one size");
  if (const TomlValue* role = table.find("role")) {
    const bool isConst = buffer.role == Argument::Role::in;
    buffer.role = static_cast<Argument::Role>(1 + role->choice({"in", "out", "inout", "scratch"}));
    if (isConst && buffer.role != Argument::Role::in)
      role->fail("a `const` buffer can only be \"in\"");
  }
  if (const TomlValue* memory = table.find("memory")) {
    buffer.memory = static_cast<Argument::Memory>(memory->choice({"device", "host", "pinned"}));
  }
  if (!buffer.isOutput()) {
    table.allowOnly({"shape", "role", "memory"});
    return;
  }
  if (buffer.element.isFloating() || table.find("tolerance") != nullptr) {
    buffer.tolerance = readTolerance(table.at("tolerance"));
  }
  buffer.checked = readExpressionAt(table, "checked");
  buffer.picture = table.booleanAt("picture", false);
  if (buffer.picture && (buffer.checked || buffer.shape.size() < 2 || buffer.shape.size() > 3)) {
    table.fail(
        "a picture is checked whole, and has the shape [height, width] or [height, width, 3]");
  }
}

}  // namespace

Expression readExpression(const TomlValue& value) {
  return {value.isNumber() ? numberText(value.number()) : value.text(), value.place};
}

std::optional<Expression> readExpressionAt(const TomlValue& table, std::string_view key) {
  const TomlValue* value = table.find(key);
  return value == nullptr ? std::nullopt : std::optional(readExpression(*value));
}

Tolerance readTolerance(const TomlValue& value) {
  if (value.kind == TomlValue::Kind::text && value.text() == "exact") return {};
  if (value.kind != TomlValue::Kind::table) {
    value.fail("a tolerance is \"exact\" or a table such as { relative = 1e-6 }");
  }
  value.allowOnly({"absolute", "relative", "magnitude", "epsilons"});
  const auto term = [&](const char* key) {
    return readExpressionAt(value, key).value_or(Expression{});
  };
  return {term("absolute"), term("relative"), term("magnitude"), term("epsilons")};
}

std::string checkedWord(std::string word, const TomlValue& source) {
  const bool plain = std::ranges::all_of(word, [](char character) {
    return isNameCharacter(character) || std::string_view(".+-").contains(character);
  });
  if (word.empty() || !plain || word.starts_with('.')) {
    source.fail(formatted("`{}` must be made of letters, digits and ._+-", word));
  }
  return word;
}

Entry readEntry(const TomlValue& table) {
  table.allowOnly({"signature", "contract", "buffers"});
  Entry entry = parseSignature(table.at("signature"));
  entry.contract = trimmed(table.at("contract").text());
  std::vector<std::string> pointers;
  for (const Argument& argument : entry.arguments) {
    if (argument.isBuffer()) pointers.push_back(argument.name);
  }
  const TomlValue& buffers = table.at("buffers").allowOnly(pointers);
  for (Argument& argument : entry.arguments) {
    if (argument.isBuffer()) readBuffer(buffers.at(argument.name), argument);
  }
  if (std::ranges::none_of(entry.arguments, &Argument::isOutput)) {
    table.fail(formatted("`{}` has no output", entry.name));
  }
  return entry;
}

}  // namespace gpulab
