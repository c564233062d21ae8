#include "autograder/execute/findings.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace gpulab {
namespace {

bool isSameMistake(const Finding& one, const Finding& other) {
  if (one.kind != other.kind || one.severity != other.severity) return false;
  return std::ranges::is_permutation(one.locations, other.locations, {}, &Location::line,
                                     &Location::line);
}

}  // namespace

void mergeDebugFindings(std::vector<Finding>& findings, const std::vector<Finding>& debug,
                        Finding::Kind hiddenKind) {
  std::vector<Finding> hidden;
  for (const Finding& named : debug) {
    if (named.kind == Finding::Kind::hang) continue;  // It ran under limits of its own.
    const auto known = std::ranges::find_if(
        findings, [&](const Finding& finding) { return isSameMistake(finding, named); });
    if (known != findings.end()) {
      *known = named;
    } else if (named.kind == hiddenKind) {
      hidden.push_back(named);
    }
  }
  if (std::ranges::contains(findings, hiddenKind, &Finding::kind)) return;
  // They come first, since they may be the cause of the rest.
  findings.insert(findings.begin(), hidden.begin(), hidden.end());
}

void renameLocations(device::Report& report,
                     const std::function<std::string(const std::string&)>& newName) {
  const auto rename = [&](Location& location) {
    if (location.file.empty()) return;
    location.file = newName(location.file);
    // NVRTC puts the current folder before a program's name, though there is no such file.
    for (const auto& [name, source] : report.runTimeSources) {
      if (location.file.ends_with('/' + name)) location.file = name;
    }
  };
  for (Finding& finding : report.findings) std::ranges::for_each(finding.locations, rename);
  std::ranges::for_each(report.sites | std::views::values, rename);
  std::ranges::for_each(report.denials, rename);
  for (LineProfile& line : report.lines) rename(line.location);
}

bool isError(const Finding& finding) { return finding.severity == Finding::Severity::error; }

bool isAboutAnArray(const Finding& finding) {
  using enum Finding::Kind;
  return std::ranges::contains(std::array{outOfBounds, race, uninitialized, misaligned},
                               finding.kind);
}

}  // namespace gpulab
