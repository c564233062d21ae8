#include "autograder/toolchain/source.h"

#include <algorithm>
#include <array>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

// What follows each `mark`, up to one of `ends`.
std::vector<std::string_view> allAfter(std::string_view text, std::string_view mark,
                                       std::string_view ends) {
  std::vector<std::string_view> found;
  for (std::size_t at = 0; (at = text.find(mark)) != std::string_view::npos;) {
    text.remove_prefix(at + mark.size());
    found.push_back(text.substr(0, text.find_first_of(ends)));
  }
  return found;
}

// `before` is a statement up to a '['. "int window" and "float sum = 0, row" declare.
bool endsInDeclarator(std::string_view before) {
  before = trimmed(before);
  while (!before.empty() && isNameCharacter(before.back())) before.remove_suffix(1);
  before = trimmed(before);
  const bool inCall = std::ranges::count(before, '(') > std::ranges::count(before, ')');
  if (before.empty() || inCall || before.contains("__shared__") || before.contains("//")) {
    return false;
  }
  if (before.ends_with("return") || before.ends_with("else")) return false;
  return isNameCharacter(before.back()) || before.ends_with(',') ||
         (before.ends_with('*') && !before.contains('=')) ||
         (before.ends_with('>') && before.contains('<'));
}

bool isBuiltIn(std::string_view declaration) {
  return std::ranges::any_of(std::array{" vprintf", " malloc", " free", " __", " cuda"},
                             [&](const char* start) { return declaration.contains(start); });
}

}  // namespace

void writeSource(const std::filesystem::path& file, std::string_view name, std::string_view text) {
  writeFile(file, formatted("#line 1 \"{}\"\n{}\n", name, text));
}

bool isPlainName(std::string_view name) {
  return std::ranges::all_of(name, [](char character) {
    return isNameCharacter(character) || std::string_view("./+-").contains(character);
  });
}

bool declaresLocalArray(std::string_view source, unsigned lastLine) {
  const std::vector<std::string_view> lines = splitLines(source);
  if (lastLine < lines.size()) source = source.substr(0, lines[lastLine].data() - source.data());
  for (std::size_t start = 0; start < source.size();) {
    const std::size_t end = std::min(source.find_first_of("[;{}\n", start), source.size());
    const bool isBracket = end < source.size() && source[end] == '[';
    if (isBracket && endsInDeclarator(source.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

std::string_view ptxIn(std::string_view object) {
  // The fatbin's magic number sets it apart from the PTX in a string, such as one for NVRTC.
  const std::size_t start = object.find(".version ", object.find("\x50\xED\x55\xBA"));
  if (start == std::string_view::npos) return {};
  return object.substr(start, object.find('\0', start) - start);
}

bool hasDeviceCode(std::string_view object) {
  return ptxIn(object).contains(".entry ") || ptxIn(object).contains(".func ");
}

bool callsOtherFiles(std::string_view object) {
  return !std::ranges::all_of(allAfter(ptxIn(object), ".extern .func", ";"), isBuiltIn);
}

std::vector<std::string> deviceSourceFiles(std::string_view object) {
  std::vector<std::string> files;
  for (std::string_view line : allAfter(ptxIn(object), ".file\t", "\n")) {
    line.remove_prefix(line.find('"') + 1);
    files.emplace_back(line.substr(0, line.find('"')));
  }
  return files;
}

bool hasSameKernels(std::string_view object, std::string_view debugPtx) {
  const std::vector<std::string_view> debugKernels = allAfter(debugPtx, ".entry ", "(\n");
  return std::ranges::all_of(
      allAfter(ptxIn(object), ".entry ", "(\n"),
      [&](std::string_view kernel) { return std::ranges::contains(debugKernels, kernel); });
}

}  // namespace gpulab
