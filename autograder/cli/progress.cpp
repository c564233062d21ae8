#include "autograder/cli/progress.h"

#include <algorithm>
#include <sstream>

#include "autograder/lab/digest.h"
#include "autograder/report/report.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

fs::path memoryOf(const Lab& lab) { return cacheFolder() / "results" / lab.name; }

// A dataset that has since been damaged must show as the course's fault.
std::string datasetState(const Lab& lab) {
  std::set<std::string> files;
  std::error_code missing;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(lab.datasetFolder(), missing)) {
    if (!entry.is_regular_file()) continue;
    files.insert(formatted("{} {} {}", entry.path().string(), entry.file_size(),
                           entry.last_write_time().time_since_epoch().count()));
  }
  return joined({files.begin(), files.end()}, "\n");
}

std::string keyOf(const Grader& grader, const std::string& source) {
  return fingerprint({grader.fingerprint(), datasetState(grader.lab()), source});
}

}  // namespace

void rememberResult(const Grader& grader, const std::string& source, const LabResult& result) {
  if (result.status > Status::buildError || result.isPartial) return;
  try {
    writeFile(memoryOf(grader.lab()),
              formatted("{} {} {} {}\n", keyOf(grader, source), std::to_underlying(result.status),
                        result.score, result.maxScore));
  } catch (const std::runtime_error&) {
    return;  // The next table just takes longer.
  }
}

std::optional<LabResult> recallResult(const Grader& grader, const std::string& source) {
  try {
    std::istringstream memory(readFile(memoryOf(grader.lab())));
    LabResult result{.lab = grader.lab().name};
    std::string key;
    unsigned status = 0;
    memory >> key >> status >> result.score >> result.maxScore;
    result.status = static_cast<Status>(status);
    if (memory && result.isGraded() && key == keyOf(grader, source)) return result;
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // Grading says what is wrong.
  }
}

std::string progressRow(const std::string& folderName, const LabResult& result, Style style) {
  const std::string status = formatted("{:<14}", nameOf(result.status));
  const std::string painted = result.status == Status::passed       ? style.good(status)
                              : result.status == Status::notStarted ? style.faint(status)
                              : result.isGraded()                   ? style.bad(status)
                                                                    : style.caution(status);
  const std::string score = result.isGraded() ? pointsText(result.score) : "-";
  return formatted("  {:<20}{}{:>6} of {}\n", printable(folderName), painted, score,
                   pointsText(result.maxScore));
}

std::string progressSummary(const std::vector<LabResult>& results) {
  const auto passed = std::ranges::count(results, Status::passed, &LabResult::status);
  std::string text = formatted("\n{} of {} passed.", passed, counted(results.size(), "lab"));
  auto next = std::ranges::find_if(results, [](const LabResult& result) {
    return result.status != Status::passed && result.status != Status::notStarted;
  });
  if (next == results.end())
    next = std::ranges::find(results, Status::notStarted, &LabResult::status);
  if (next != results.end()) text += formatted(" Next: make test LAB={}", next->lab);
  return text + '\n';
}

}  // namespace gpulab
