#pragma once

#include <bit>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

// Without their ends, whether those are LF or CRLF.
std::vector<std::string_view> splitLines(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);  // never an empty list
std::string_view trimmed(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
// `size` bytes of the pattern, over and over. It must not be empty.
std::string repeated(std::string_view pattern, std::size_t size);
std::string lowerCase(std::string text);  // of ASCII
bool isNameCharacter(char character);     // as in a C identifier
bool isDigits(std::string_view text);     // one or more, and nothing else
// "1 value", "2 values"
std::string counted(unsigned long long count, std::string_view noun);

// A text file's bytes without their byte-order mark, and as UTF-8 if the mark is UTF-16's.
std::string decodeText(std::string bytes);
// With its byte-order mark.
std::string encodeUtf16(std::string_view text, std::endian order);
// For the text or an attribute of HTML or XML.
std::string escapedMarkup(std::string_view text);
// Breaks lines at spaces. Each starts with `indent`, the first with `lead` if that is given.
std::string wrapped(std::string_view text, std::string_view indent, std::string_view lead = {});

// Valid UTF-8 that cannot steer a terminal: control characters other than newline and tab, marks
// that reorder text, and stray bytes are written as \xNN.
std::string printable(std::string_view text);

// " Did you mean `mse`?" if one of `known` is close to `name`, and otherwise nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace gpulab
