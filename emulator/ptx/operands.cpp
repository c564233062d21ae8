#include "emulator/ptx/operands.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "emulator/ptx/expression.h"

namespace gpulab::ptx {
namespace {

using Kind = Operand::Kind;

// How the names of special registers start. Any other undeclared name must be a label.
// clang-format off
constexpr auto kSpecialStems = std::to_array<std::string_view>({
    "%tid", "%ntid", "%ctaid", "%nctaid", "%laneid", "%lanemask_", "%warpid", "%nwarpid", "%smid",
    "%nsmid", "%gridid", "%clock", "%globaltimer", "%pm", "%envreg", "%dynamic_smem_size",
    "%total_smem_size", "%aggr_smem_size", "%reserved_smem_offset_", "%cluster", "%nclusterid",
    "%is_explicit_cluster", "%current_graph_exec",
});
// clang-format on

bool isSpecial(std::string_view name) {
  return std::ranges::any_of(kSpecialStems, [&](auto stem) { return name.starts_with(stem); });
}

bool takesAddress(std::string_view opcode) { return opcode == "mov" || opcode == "cvta"; }

Operand listOf(std::vector<Operand> items) {
  return {.kind = Kind::list, .items = std::move(items)};
}

Operand immediate(Constant constant) {
  Operand operand{.kind = Kind::integer, .value = static_cast<std::int64_t>(constant.bits)};
  if (constant.kind == Token::Kind::float32) operand.kind = Kind::float32;
  if (constant.kind == Token::Kind::float64) operand.kind = Kind::float64;
  return operand;
}

Operand addressOf(Operand base, std::uint64_t offset) {
  Operand address{.kind = Kind::address, .value = static_cast<std::int64_t>(offset)};
  address.items.push_back(std::move(base));
  return address;
}

// The element that .x or .r names, or npos.
std::size_t componentOf(std::string_view selector) {
  if (selector.size() != 1) return std::string_view::npos;
  return std::min(std::string_view("xyzw").find(selector), std::string_view("rgba").find(selector));
}

}  // namespace

std::vector<Operand> OperandParser::parseAll(const Statement& statement) {
  statement_ = &statement;
  opcode_ = statement.opcode;
  scratch_.clear();
  if (!lexer_.at(";")) {
    do {
      scratch_.push_back(parseOperand());
    } while (lexer_.accept(","));
  }
  lexer_.expect(";");
  return {std::make_move_iterator(scratch_.begin()), std::make_move_iterator(scratch_.end())};
}

Operand OperandParser::parseGuard() {
  const bool negated = lexer_.accept("!");
  const std::string_view name = lexer_.name();
  Operand guard = named(name);
  if (guard.kind != Kind::reg || function_.registers[guard.index].type != Type::pred) {
    context_.failOn(name, "is not a predicate");
  }
  guard.negated = negated;
  return guard;
}

Operand OperandParser::named(std::string_view name) {
  const auto symbol = context_.scopes.find(name);
  if (!symbol) context_.failOn(name, "is not declared");
  return operandOf(*symbol, name);
}

Operand OperandParser::parseOperand() {
  if (opcode_ == "call" && lexer_.accept("(")) return parseList(")");
  Operand first = parseSingle();
  if (!lexer_.accept("|")) return first;
  return listOf({std::move(first), parseSingle()});
}

Operand OperandParser::parseSingle() {
  if (isSymbol(lexer_.peek())) return parseName();
  if (lexer_.accept("[")) return parseAddress();
  if (lexer_.accept("{")) return parseList("}");
  if ((lexer_.at("!") || lexer_.at("-")) && isSymbol(lexer_.peekSecond())) {
    lexer_.take();
    Operand operand = parseName();
    if (operand.kind != Kind::reg) lexer_.fail("only a register can be negated");
    operand.negated = true;
    return operand;
  }
  return immediate(parseConstant(lexer_));
}

Operand OperandParser::parseList(std::string_view closer) {
  const Lexer::Nested nested(lexer_);
  Operand list = listOf({});
  if (lexer_.accept(closer)) return list;
  do {
    list.items.push_back(parseSingle());
  } while (lexer_.accept(","));
  lexer_.expect(closer);
  return list;
}

Operand OperandParser::parseAddress() {
  Operand base = isSymbol(lexer_.peek())
                     ? select(named(lexer_.name()))
                     : Operand{.kind = Kind::integer, .value = parseInteger(lexer_)};
  if (lexer_.accept(",")) {
    Operand texture = parseList("]");
    texture.items.insert(texture.items.begin(), std::move(base));
    return texture;
  }
  if (base.kind == Kind::list || base.kind == Kind::function) {
    lexer_.fail("an address must start with a register, a variable or a number");
  }
  const std::int64_t offset = parseOffset(lexer_);
  lexer_.expect("]");
  return addressOf(std::move(base), offset);
}

Operand OperandParser::parseName() {
  const Token name = lexer_.take();
  if (name.text == "_") return {};
  if (opcode_ == "bra") return labels_.use(name);
  const auto symbol = context_.scopes.find(name.text);
  if (!symbol) return isSpecial(name.text) ? parseSpecial(name.text) : labels_.use(name);
  Operand operand = operandOf(*symbol, name.text);
  if (operand.kind == Kind::variable) return parseVariable(std::move(operand));
  return parseRegister(std::move(operand));
}

// x, x+8 or x[2]. The last is an address to mov and cvta, and a place in memory to the others.
Operand OperandParser::parseVariable(Operand variable) {
  if (!lexer_.accept("[")) {
    variable.value = parseOffset(lexer_);
    return variable;
  }
  Operand element = parseElement(std::move(variable));
  lexer_.expect("]");
  if (takesAddress(opcode_)) return element;
  const std::int64_t offset = std::exchange(element.value, 0);
  return addressOf(std::move(element), offset);
}

Operand OperandParser::parseElement(Operand array) {
  const Variable& variable = context_.module.variables[array.index];
  const std::uint64_t size = sizeOf(variable.type);
  if (!isSymbol(lexer_.peek())) {
    array.value = static_cast<std::int64_t>(parseInteger(lexer_) * size);
    return array;
  }
  const Operand index = parseRegister(named(lexer_.name()));
  if (index.kind != Kind::reg) lexer_.fail("an index must be a register or a number");
  const unsigned indexSize = sizeOf(function_.registers[index.index].type);
  const bool generic = !takesAddress(opcode_) &&
                       std::ranges::none_of(statement_->modifiers, [](const std::string& modifier) {
                         return parseSpace(modifier).has_value();
                       });
  const Operand base =
      generic ? computed("cvta", {std::string(nameOf(variable.space)), "u64"}, Type::b64, {array})
              : computed("mov", {"u64"}, Type::b64, {array});
  return computed("mad", {indexSize == 8 ? "lo" : "wide", formatted("u{}", 8 * indexSize)},
                  Type::b64, {index, immediate({.bits = size}), base});
}

// r, r.b0, v.x or r+4.
Operand OperandParser::parseRegister(Operand reg) {
  reg = select(std::move(reg));
  if (reg.kind != Kind::reg || !lexer_.accept("+")) return reg;
  const Type type = function_.registers[reg.index].type;
  return computed("add", {formatted("s{}", 8 * sizeOf(type))}, type,
                  {std::move(reg), {.kind = Kind::integer, .value = parseInteger(lexer_)}});
}

// Adds a statement ahead of the one being parsed, and returns the new register that it writes.
Operand OperandParser::computed(std::string opcode, std::vector<std::string> modifiers, Type type,
                                std::vector<Operand> inputs) {
  Operand result{.kind = Kind::reg,
                 .index = static_cast<std::uint32_t>(function_.registers.size())};
  function_.registers.push_back({opcode, type});
  inputs.insert(inputs.begin(), result);
  function_.body.push_back({std::move(opcode), std::move(modifiers), std::nullopt,
                            std::move(inputs), statement_->position, statement_->ptxLine});
  return result;
}

Operand OperandParser::parseSpecial(std::string_view name) {
  const auto special = [&](std::string_view selector) {
    return Operand{.kind = Kind::special, .name = std::string(name).append(selector)};
  };
  if (lexer_.at(Token::Kind::directive)) return special(lexer_.take().text);
  if (name != "%tid" && name != "%ntid" && name != "%ctaid" && name != "%nctaid") {
    return special("");
  }
  return listOf({special(".x"), special(".y"), special(".z"), immediate({})});
}

// Applies a following .x to a vector register, and a following .b0 or .h1 to a scalar.
Operand OperandParser::select(Operand operand) {
  if (operand.kind == Kind::list && lexer_.at(Token::Kind::directive)) {
    const std::size_t component = componentOf(lexer_.peek().text.substr(1));
    if (component >= operand.items.size()) lexer_.failExpecting("an element of the vector");
    lexer_.take();
    operand = Operand(operand.items[component]);
  }
  if (operand.kind == Kind::reg && lexer_.at(Token::Kind::directive)) {
    operand.name = lexer_.take().text.substr(1);
  }
  return operand;
}

Operand OperandParser::operandOf(const Symbol& symbol, std::string_view name) {
  if (symbol.kind != Symbol::Kind::reg) {
    const bool isFunction = symbol.kind == Symbol::Kind::function;
    return {.kind = isFunction ? Kind::function : Kind::variable, .index = symbol.index};
  }
  auto& registers = function_.registers;
  const auto [entry, isNew] =
      registers_.try_emplace(std::uint64_t{symbol.index} << 32 | symbol.number, registers.size());
  if (symbol.width == 1) {
    if (isNew) registers.push_back({std::string(name), symbol.type});
    return {.kind = Kind::reg, .index = entry->second};
  }
  Operand vector = listOf({});
  for (std::uint32_t i = 0; i < symbol.width; ++i) {
    if (isNew) registers.push_back({formatted("{}.{}", name, "xyzw4567"[i]), symbol.type});
    vector.items.push_back({.kind = Kind::reg, .index = entry->second + i});
  }
  return vector;
}

}  // namespace gpulab::ptx
