#include "emulator/ptx/expression.h"

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <optional>

#include "support/format.h"

namespace gpulab::ptx {
namespace {

using Kind = Token::Kind;

constexpr std::string_view kWarpSizeName = "WARP_SZ";

struct BinaryOperator {
  std::string_view text;
  int precedence;
};

// clang-format off
constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"*", 10}, {"/", 10}, {"%", 10}, {"+", 9}, {"-", 9}, {"<<", 8}, {">>", 8},
    {"<", 7}, {">", 7}, {"<=", 7}, {">=", 7}, {"==", 6}, {"!=", 6},
    {"&", 5}, {"^", 4}, {"|", 3}, {"&&", 2}, {"||", 1},
});
// clang-format on

// 0 for a token that is no binary operator.
int precedenceOf(const Token& token) {
  if (token.kind != Kind::punctuation || token.text == "," || token.text == ";") return 0;
  const auto* row = std::ranges::find(kBinaryOperators, token.text, &BinaryOperator::text);
  return row == kBinaryOperators.end() ? 0 : row->precedence;
}

Constant truth(bool value) { return {Kind::signedInteger, value}; }
Constant fromReal(double value) { return {Kind::float64, std::bit_cast<std::uint64_t>(value)}; }
std::int64_t asSigned(Constant value) { return static_cast<std::int64_t>(value.bits); }

std::optional<Constant> compare(std::string_view operation, std::partial_ordering order) {
  if (operation == "<") return truth(order < 0);
  if (operation == ">") return truth(order > 0);
  if (operation == "<=") return truth(order <= 0);
  if (operation == ">=") return truth(order >= 0);
  if (operation == "==") return truth(order == 0);
  if (operation == "!=") return truth(order != 0);
  return std::nullopt;
}

std::optional<Constant> applyToReals(std::string_view operation, double a, double b) {
  if (operation == "+") return fromReal(a + b);
  if (operation == "-") return fromReal(a - b);
  if (operation == "*") return fromReal(a * b);
  if (operation == "/") return fromReal(a / b);
  return compare(operation, a <=> b);
}

std::uint64_t quotient(Constant a, Constant b, Kind kind) {
  if (kind == Kind::unsignedInteger) return a.bits / b.bits;
  return asSigned(b) == -1 ? -a.bits : static_cast<std::uint64_t>(asSigned(a) / asSigned(b));
}

std::uint64_t shiftedRight(Constant value, std::uint64_t distance) {
  if (value.kind == Kind::unsignedInteger) return distance < 64 ? value.bits >> distance : 0;
  return asSigned(value) >> std::min<std::uint64_t>(distance, 63);
}

std::optional<Constant> applyToIntegers(std::string_view operation, Constant a, Constant b) {
  const Kind kind = a.kind == b.kind ? a.kind : Kind::unsignedInteger;
  if (operation == "+") return Constant{kind, a.bits + b.bits};
  if (operation == "-") return Constant{kind, a.bits - b.bits};
  if (operation == "*") return Constant{kind, a.bits * b.bits};
  if (operation == "/") return Constant{kind, quotient(a, b, kind)};
  // Unlike C's, PTX's remainder always reads its operands as unsigned.
  if (operation == "%") return Constant{Kind::signedInteger, a.bits % b.bits};
  if (operation == "<<") return Constant{a.kind, b.bits < 64 ? a.bits << b.bits : 0};
  if (operation == ">>") return Constant{a.kind, shiftedRight(a, b.bits)};
  if (operation == "&") return Constant{kind, a.bits & b.bits};
  if (operation == "^") return Constant{kind, a.bits ^ b.bits};
  if (operation == "|") return Constant{kind, a.bits | b.bits};
  if (operation == "&&") return truth(a.bits != 0 && b.bits != 0);
  if (operation == "||") return truth(a.bits != 0 || b.bits != 0);
  return compare(operation,
                 kind == Kind::signedInteger ? asSigned(a) <=> asSigned(b) : a.bits <=> b.bits);
}

Constant applyBinary(const Token& operation, Constant a, Constant b) {
  const bool real = a.isFloat() || b.isFloat();
  if (!real && b.bits == 0 && (operation.text == "/" || operation.text == "%")) {
    failAt(operation.line, "division by zero in a constant");
  }
  const auto result = real ? applyToReals(operation.text, a.real(), b.real())
                           : applyToIntegers(operation.text, a, b);
  if (!result) failAt(operation.line, formatted("'{}' needs integers", operation.text));
  return *result;
}

Constant negated(Constant value) {
  if (!value.isFloat()) return {value.kind, -value.bits};
  return {value.kind, value.bits ^ (1ULL << (value.kind == Kind::float32 ? 31 : 63))};
}

std::uint64_t integerBits(const Lexer& lexer, Constant value) {
  if (value.isFloat()) lexer.fail("expected an integer but found a floating-point number");
  return value.bits;
}

Constant parseUnary(Lexer& lexer);

Constant parseCastOrParentheses(Lexer& lexer) {
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const Kind kind = lexer.take().text == ".s64" ? Kind::signedInteger : Kind::unsignedInteger;
    lexer.expect(")");
    return {kind, integerBits(lexer, parseUnary(lexer))};
  }
  const Constant inside = parseConstant(lexer);
  lexer.expect(")");
  return inside;
}

Constant parseUnary(Lexer& lexer) {
  if (lexer.peek().isInteger() || lexer.at(Kind::float32) || lexer.at(Kind::float64)) {
    const Token number = lexer.take();
    return {number.kind, number.bits};
  }
  const Lexer::Nested nested(lexer);
  if (lexer.accept("-")) return negated(parseUnary(lexer));
  if (lexer.accept("+")) return parseUnary(lexer);
  if (lexer.accept("!")) return truth(integerBits(lexer, parseUnary(lexer)) == 0);
  if (lexer.accept("~")) return {Kind::unsignedInteger, ~integerBits(lexer, parseUnary(lexer))};
  if (lexer.accept("(")) return parseCastOrParentheses(lexer);
  if (lexer.accept(kWarpSizeName)) return {Kind::signedInteger, 32};
  lexer.failExpecting("a value");
}

Constant parseBinary(Lexer& lexer, int weakest) {
  Constant left = parseUnary(lexer);
  while (precedenceOf(lexer.peek()) >= weakest) {
    const Token operation = lexer.take();
    left = applyBinary(operation, left, parseBinary(lexer, precedenceOf(operation) + 1));
  }
  return left;
}

}  // namespace

double Constant::real() const {
  if (kind == Kind::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (kind == Kind::float64) return std::bit_cast<double>(bits);
  if (kind == Kind::signedInteger) return static_cast<double>(asSigned(*this));
  return static_cast<double>(bits);
}

bool isSymbol(const Token& token) {
  return token.kind == Kind::name && token.text != kWarpSizeName;
}

Constant parseConstant(Lexer& lexer) {
  const Constant condition = parseBinary(lexer, 1);
  if (!lexer.accept("?")) return condition;
  const Lexer::Nested nested(lexer);
  const Constant whenTrue = parseConstant(lexer);
  lexer.expect(":");
  const Constant whenFalse = parseConstant(lexer);
  const Constant chosen = integerBits(lexer, condition) != 0 ? whenTrue : whenFalse;
  if (whenTrue.kind == whenFalse.kind) return chosen;
  if (whenTrue.isFloat() || whenFalse.isFloat()) return fromReal(chosen.real());
  return {Kind::unsignedInteger, chosen.bits};
}

std::int64_t parseInteger(Lexer& lexer) {
  return static_cast<std::int64_t>(integerBits(lexer, parseConstant(lexer)));
}

std::int64_t parseOffset(Lexer& lexer) {
  return lexer.accept("+") || lexer.at("-") ? parseInteger(lexer) : 0;
}

}  // namespace gpulab::ptx
