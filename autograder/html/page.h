#pragma once

// A report is one HTML file that needs no network: the styles and scripts of page/, which draw the
// JSON that is embedded beside them. docs/reports.md describes the parts.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace gpulab {

// JSON texts, by the names that the scripts know them by. An empty one is left out.
using PageParts = std::map<std::string, std::string>;

std::string reportPage(const PageParts& parts);
// Writes it, and returns a line that tells the user so.
std::string writeReportPage(const std::filesystem::path& file, const PageParts& parts);

// Throws std::invalid_argument unless `file` is empty or named as a page is. `--report a.cu b.cu`
// would otherwise replace a.cu.
void checkReportName(const std::filesystem::path& file);

// A file of page/, from the build folder.
std::string pageAsset(std::string_view name);

}  // namespace gpulab
