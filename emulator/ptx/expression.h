#pragma once

// PTX's constant expressions: C's operators on 64-bit integers and doubles.

#include <cstdint>

#include "emulator/ptx/lexer.h"

namespace gpulab::ptx {

struct Constant {
  Token::Kind kind = Token::Kind::signedInteger;  // one of the four kinds of number
  std::uint64_t bits = 0;

  bool isFloat() const { return kind == Token::Kind::float32 || kind == Token::Kind::float64; }
  double real() const;
};

// Whether a token is the name of something, as opposed to WARP_SZ or a part of an expression.
bool isSymbol(const Token& token);

Constant parseConstant(Lexer& lexer);
std::int64_t parseInteger(Lexer& lexer);

// The "+4", "+-4" or "-4" after a name, or 0 if there is none.
std::int64_t parseOffset(Lexer& lexer);

}  // namespace gpulab::ptx
