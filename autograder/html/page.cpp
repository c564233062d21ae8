#include "autograder/html/page.h"

#include <stdexcept>

#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;

std::string pageAsset(std::string_view name) {
  return readFile(buildFolder() / "share/page" / name);
}

std::string reportPage(const PageParts& parts) {
  static const std::string kTemplate = pageAsset("report.html");
  std::vector<std::string> members;
  for (const auto& [name, json] : parts) {
    if (!json.empty()) members.push_back(formatted("\"{}\": {}", name, json));
  }
  // JSON has `<` only in strings. With none left, no text can end its <script> element.
  return replaced(kTemplate, "@DATA@", '{' + replaced(joined(members, ","), "<", "\\u003c") + '}');
}

std::string writeReportPage(const fs::path& file, const PageParts& parts) {
  writeFile(file, reportPage(parts));
  return formatted("Open {} in a browser.\n", printable(fs::absolute(file).string()));
}

void checkReportName(const fs::path& file) {
  const std::string ending = lowerCase(file.extension());
  if (file.empty() || ending == ".html" || ending == ".htm") return;
  throw std::invalid_argument(formatted(
      "--report takes the page to write, such as report.html, and not `{}`", file.string()));
}

}  // namespace gpulab
