#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpulab::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    name,       // ld, %r1, $L__BB0_2, _
    directive,  // .reg, .f32, .L2::128B
    signedInteger,
    unsignedInteger,
    float32,
    float64,
    string,
    punctuation,
  };

  Kind kind = Kind::end;
  std::string_view text;   // as written, with its dot or quotes
  std::uint64_t bits = 0;  // of a number
  std::uint32_t line = 1;

  bool isInteger() const { return kind == Kind::signedInteger || kind == Kind::unsignedInteger; }
};

[[noreturn]] void failAt(std::uint32_t line, std::string_view message);

// The tokens of a text, one at a time. Every failure is a ParseError.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  Token peekSecond() const;
  Token take();

  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }
  void expect(std::string_view text);
  std::string_view name();
  std::uint32_t count();  // an integer literal that fits 32 bits
  std::string string();   // with its escapes undone

  // The text between the next { and the first } after it, without the cost of tokens.
  std::string_view block();

  [[noreturn]] void fail(std::string_view message) const { failAt(token_.line, message); }
  [[noreturn]] void failExpecting(std::string_view what) const;

  // Counts one level of nesting for as long as it lives, and refuses too many.
  class Nested {
   public:
    explicit Nested(Lexer& lexer);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  char ahead(std::size_t distance = 0) const {
    return next_ + distance < text_.size() ? text_[next_ + distance] : '\0';
  }
  void advance();
  void skipBlanks();
  bool skipComment();
  void skipWord();
  Token::Kind scan();
  Token::Kind scanDirective();
  Token::Kind scanNumber();
  Token::Kind scanString();
  Token::Kind scanPunctuation();

  std::string_view text_;
  std::size_t next_ = 0;
  std::uint32_t line_ = 1;
  unsigned depth_ = 0;
  Token token_;
};

}  // namespace gpulab::ptx
