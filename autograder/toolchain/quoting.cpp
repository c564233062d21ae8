#include <algorithm>
#include <charconv>

#include "autograder/toolchain/diagnostics.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

using Lines = std::vector<std::string_view>;

std::size_t indentOf(std::string_view line) {
  return std::min(line.find_first_not_of(" \t"), line.size());
}

// Where `written` has the word that is at `at` in its expansion.
std::size_t samePlaceIn(std::string_view written, std::string_view expanded, std::size_t at) {
  if (at >= expanded.size()) return written.size();
  const std::string_view rest = expanded.substr(at);
  const auto length = std::ranges::find_if_not(rest, isNameCharacter) - rest.begin();
  const std::string_view word = rest.substr(0, std::max<std::size_t>(length, 1));
  std::size_t place = written.find(word);
  if (place == written.npos) return indentOf(written);
  for (std::size_t earlier = expanded.find(word); earlier < at;) {
    earlier = expanded.find(word, earlier + 1);
    const std::size_t next = written.find(word, place + 1);
    if (next != written.npos) place = next;
  }
  return place;
}

std::string numbered(const Lines& source, std::size_t number) {
  return formatted("{:>5} | {}\n", number, replaced(source[number - 1], "\t", " "));
}

// What a line should have ended in is missed only where the next one starts.
std::string lineBefore(const Lines& source, std::size_t number) {
  while (--number > 0) {
    const std::string_view code = trimmed(source[number - 1]);
    if (!code.empty() && !code.starts_with("//")) return numbered(source, number);
  }
  return {};
}

// Takes "12:" off the front. 0 if it is not there.
std::size_t takeNumber(std::string_view& text) {
  std::size_t number = 0;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  if (end == text.end() || *end != ':') return 0;
  text = {end + 1, text.end()};
  return number;
}

std::string requoted(const std::string& message, std::string_view file, const Lines& source) {
  Lines lines = splitLines(message);
  std::string_view text = lines[0].substr(file.size() + 1);
  const std::size_t number = takeNumber(text);
  const std::size_t column = takeNumber(text);
  if (number == 0 || number > source.size() || column == 0) return message;
  const std::string_view written = source[number - 1];
  std::size_t at = std::min(column - 1, written.size());

  const auto caret = std::ranges::find(lines, "^", trimmed);
  if (caret != lines.end() && caret - lines.begin() >= 2) {
    at = samePlaceIn(written, caret[-1], caret->find('^'));
    lines.erase(caret - 1, caret + 1);
  } else if (lines.size() > 1) {
    return message;  // g++ quotes well.
  }
  std::string result = formatted("{}:{}:{}:{}\n", file, number, at + 1, text);
  if (at == indentOf(written) && text.contains("expected a")) result += lineBefore(source, number);
  result += numbered(source, number) + formatted("      | {:>{}}\n", '^', at + 1);
  for (std::size_t i = 1; i < lines.size(); ++i) result.append(lines[i]) += '\n';
  return result;
}

}  // namespace

std::string quotingSource(std::string_view diagnostics, std::string_view file,
                          std::string_view source) {
  const Lines lines = splitLines(source);
  const std::string start = formatted("{}:", file);
  std::string text;
  for (const std::string& message : splitMessages(diagnostics)) {
    text += message.starts_with(start) ? requoted(message, file, lines) : message;
  }
  return text;
}

}  // namespace gpulab
