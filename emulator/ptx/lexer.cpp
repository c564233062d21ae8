#include "emulator/ptx/lexer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <optional>

#include "emulator/ptx/parser.h"
#include "support/format.h"

namespace gpulab::ptx {
namespace {

using Kind = Token::Kind;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isOctal(char c) { return c >= '0' && c <= '7'; }
constexpr char lowerCase(char letter) { return static_cast<char>(letter | 0x20); }
constexpr bool isLetter(char c) { return lowerCase(c) >= 'a' && lowerCase(c) <= 'z'; }

constexpr auto kWordCharacters = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c) table[c] = isLetter(c) || isDigit(c) || c == '_' || c == '$';
  return table;
}();

bool isWord(char c) { return kWordCharacters[static_cast<unsigned char>(c)]; }

template <class T, class Format>
std::optional<T> wholeNumber(std::string_view digits, Format format) {
  T value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, format);
  if (error != std::errc{} || end != digits.end()) return std::nullopt;
  return value;
}

struct Number {
  Kind kind;
  std::optional<std::uint64_t> bits;
};

Number integerFrom(std::string_view digits, int base) {
  const bool suffixed = digits.ends_with('U') || digits.ends_with('u');
  if (suffixed) digits.remove_suffix(1);
  const auto bits = wholeNumber<std::uint64_t>(digits, base);
  const bool isUnsigned = suffixed || static_cast<std::int64_t>(bits.value_or(0)) < 0;
  return {isUnsigned ? Kind::unsignedInteger : Kind::signedInteger, bits};
}

Number numberFrom(std::string_view text) {
  if (text.size() > 2 && text[0] == '0') {
    const char prefix = lowerCase(text[1]);
    const std::string_view digits = text.substr(2);
    if (prefix == 'x') return integerFrom(digits, 16);
    if (prefix == 'b') return integerFrom(digits, 2);
    if (prefix == 'f' && digits.size() == 8) return {Kind::float32, integerFrom(digits, 16).bits};
    if (prefix == 'd' && digits.size() == 16) return {Kind::float64, integerFrom(digits, 16).bits};
  }
  if (std::ranges::any_of(text, [](char c) { return c == '.' || lowerCase(c) == 'e'; })) {
    const auto value = wholeNumber<double>(text, std::chars_format::general);
    return {Kind::float64,
            value.transform([](double real) { return std::bit_cast<std::uint64_t>(real); })};
  }
  return integerFrom(text, text[0] == '0' ? 8 : 10);
}

// Undoes the escape at the front of `rest`, which follows a backslash.
char takeEscape(std::string_view& rest) {
  unsigned code = 0;
  std::size_t length = 0;
  while (length < std::min<std::size_t>(3, rest.size()) && isOctal(rest[length])) {
    code = code * 8 + (rest[length++] - '0');
  }
  if (length == 0) {
    const std::size_t control = std::string_view("bfnrt").find(rest[0]);
    code = control == std::string_view::npos ? static_cast<unsigned char>(rest[0])
                                             : static_cast<unsigned char>("\b\f\n\r\t"[control]);
    length = 1;
  }
  rest.remove_prefix(length);
  return static_cast<char>(code);
}

}  // namespace

void failAt(std::uint32_t line, std::string_view message) {
  throw ParseError(formatted("PTX line {}: {}", line, message));
}

Lexer::Lexer(std::string_view text) : text_(text) { advance(); }

Lexer::Nested::Nested(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == kMaxNesting) lexer.fail(formatted("nested more than {} deep", kMaxNesting));
  ++lexer.depth_;
}

Token Lexer::peekSecond() const {
  Lexer copy = *this;
  copy.advance();
  return copy.token_;
}

Token Lexer::take() {
  const Token taken = token_;
  advance();
  return taken;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) failExpecting(formatted("'{}'", text));
}

std::string_view Lexer::name() {
  if (!at(Kind::name)) failExpecting("a name");
  return take().text;
}

std::uint32_t Lexer::count() {
  if (!token_.isInteger() || token_.bits > std::numeric_limits<std::uint32_t>::max()) {
    failExpecting("a 32-bit number");
  }
  return static_cast<std::uint32_t>(take().bits);
}

std::string Lexer::string() {
  if (!at(Kind::string)) failExpecting("a string");
  std::string_view rest = take().text;
  rest = rest.substr(1, rest.size() - 2);
  std::string result;
  while (!rest.empty()) {
    const char c = rest[0];
    rest.remove_prefix(1);
    result += c == '\\' ? takeEscape(rest) : c;
  }
  return result;
}

std::string_view Lexer::block() {
  if (!at("{")) failExpecting("'{'");
  const std::size_t start = next_;
  while (ahead() != '}') {
    if (next_ == text_.size()) fail("this '{' is never closed");
    if (ahead() == '/' && skipComment()) continue;
    line_ += text_[next_++] == '\n';
  }
  const std::string_view inside = text_.substr(start, next_++ - start);
  advance();
  return inside;
}

void Lexer::failExpecting(std::string_view what) const {
  if (at(Kind::end)) fail(formatted("expected {} but the text ends", what));
  if (at(Kind::string)) fail(formatted("expected {} but found a string", what));
  fail(formatted("expected {} but found '{:.80}'", what, token_.text));
}

void Lexer::advance() {
  skipBlanks();
  const std::size_t start = next_;
  token_.line = line_;
  token_.kind = scan();
  token_.text = {text_.data() + start, next_ - start};
}

void Lexer::skipBlanks() {
  for (;;) {
    const char c = ahead();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n';
      ++next_;
    } else if ((c != '/' && c != '#') || !skipComment()) {
      return;
    }
  }
}

// A preprocessor's line marker counts as a comment.
bool Lexer::skipComment() {
  if (ahead() == '#' || ahead(1) == '/') {
    next_ = std::min(text_.find('\n', next_), text_.size());
    return true;
  }
  if (ahead(1) != '*') return false;
  const std::size_t end = text_.find("*/", next_ + 2);
  if (end == std::string_view::npos) failAt(line_, "this comment is never closed");
  line_ += std::ranges::count(text_.substr(next_, end - next_), '\n');
  next_ = end + 2;
  return true;
}

void Lexer::skipWord() {
  std::size_t end = next_;
  while (end < text_.size() && isWord(text_[end])) ++end;
  next_ = end;
}

Kind Lexer::scan() {
  if (next_ == text_.size()) return Kind::end;
  const char first = ahead();
  if (isDigit(first)) return scanNumber();
  if (isWord(first) || (first == '%' && isWord(ahead(1)))) {
    ++next_;
    skipWord();
    return Kind::name;
  }
  if (first == '.' && isWord(ahead(1))) {
    // The .2d of tex.2d is a modifier; a .5 that stands alone is a number.
    const bool attached = next_ > 0 && isWord(text_[next_ - 1]);
    return isDigit(ahead(1)) && !attached ? scanNumber() : scanDirective();
  }
  return first == '"' ? scanString() : scanPunctuation();
}

Kind Lexer::scanDirective() {
  ++next_;
  skipWord();
  while (ahead() == ':' && ahead(1) == ':') {
    next_ += 2;
    skipWord();
  }
  return Kind::directive;
}

Kind Lexer::scanNumber() {
  const std::size_t start = next_;
  const bool decimal = ahead() != '0' || !isLetter(ahead(1)) || lowerCase(ahead(1)) == 'e';
  skipWord();
  if (decimal && ahead() == '.') {
    ++next_;
    skipWord();
  }
  if (decimal && lowerCase(text_[next_ - 1]) == 'e' && (ahead() == '+' || ahead() == '-')) {
    ++next_;
    skipWord();
  }
  const std::string_view text = text_.substr(start, next_ - start);
  const Number number = numberFrom(text);
  if (!number.bits) fail(formatted("'{:.80}' is not a number that fits 64 bits", text));
  token_.bits = *number.bits;
  return number.kind;
}

Kind Lexer::scanString() {
  for (++next_; ahead() != '"'; next_ += ahead() == '\\' ? 2 : 1) {
    if (next_ >= text_.size() || ahead() == '\n') fail("this string is never closed");
  }
  ++next_;
  return Kind::string;
}

Kind Lexer::scanPunctuation() {
  const char first = ahead();
  bool pair = false;
  switch (first) {
    case '<':
    case '>':
    case '=':
      pair = ahead(1) == first || ahead(1) == '=';
      break;
    case '&':
    case '|':
      pair = ahead(1) == first;
      break;
    case '!':
      pair = ahead(1) == '=';
      break;
    default:
      if (!std::string_view(",;[]{}()+-@:*/%~^?").contains(first)) {
        fail(formatted("unexpected byte 0x{:02x}", unsigned{static_cast<unsigned char>(first)}));
      }
  }
  next_ += pair ? 2 : 1;
  return Kind::punctuation;
}

}  // namespace gpulab::ptx
