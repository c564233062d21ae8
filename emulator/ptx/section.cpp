#include "emulator/ptx/section.h"

#include <algorithm>

#include "emulator/ptx/expression.h"
#include "emulator/ptx/type.h"

namespace gpulab::ptx {

Section::Section(std::string_view text) {
  for (Lexer lexer(text); !lexer.at(Token::Kind::end);) {
    const Token first = lexer.take();
    if (lexer.accept(":")) continue;
    const auto type = parseType(first.text.substr(1));
    if (!type) failAt(first.line, "expected a label or data");
    do {
      std::uint64_t value = parseDatum(lexer);
      for (unsigned i = sizeOf(*type); i > 0; --i, value >>= 8) bytes_ += static_cast<char>(value);
    } while (lexer.accept(","));
  }
}

std::string_view Section::symbolAt(const char* place) const {
  const std::size_t offset = place - bytes_.data();
  const auto use = std::ranges::lower_bound(symbols_, offset, {}, &SymbolUse::offset);
  return use != symbols_.end() && use->offset == offset ? use->name : "";
}

std::uint64_t Section::parseDatum(Lexer& lexer) {
  if (lexer.peek().isInteger()) return lexer.take().bits;
  if (lexer.at(Token::Kind::punctuation)) return parseInteger(lexer);
  symbols_.push_back({bytes_.size(), lexer.take().text});
  if (lexer.accept("+")) return parseInteger(lexer);
  if (lexer.accept("-")) lexer.name();
  return 0;
}

}  // namespace gpulab::ptx
