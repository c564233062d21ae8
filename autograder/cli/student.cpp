#include "autograder/cli/student.h"

#include <cstdio>

#include "autograder/process/resources.h"
#include "autograder/toolchain/source.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;

std::string labNameOrCurrent(const Course& course, const std::string& name) {
  if (!name.empty()) return name;
  const fs::path here = fs::current_path();
  return here.parent_path() == course.root / "labs" && fs::exists("lab.toml") ? here.filename()
                                                                              : "";
}

Lab chosenLab(const std::string& name) {
  const Course course = findCourse();
  const std::string chosen = labNameOrCurrent(course, name);
  if (chosen.empty())
    throw std::invalid_argument("name a lab (with make, LAB=name), or go to its folder");
  return loadLab(course, chosen);
}

std::vector<std::string> labsOrAll(const Course& course, const std::string& name) {
  return name.empty() ? course.labNames() : std::vector{name};
}

GradeOptions interactiveOptions() {
  constexpr std::uint64_t kBytesPerJob = 700 << 20;  // nvcc on CUB
  return {.sandbox = Sandbox::ifAvailable,
          .jobs = usableResources().parallelJobs(kBytesPerJob),
          .progress = [](const std::string& news) {
            std::fprintf(stderr, "gpulab: %s\n", news.c_str());
          }};
}

std::string shellQuoted(const std::string& word) {
  return isPlainName(word) ? word : '\'' + replaced(word, "'", R"('\'')") + '\'';
}

void show(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace gpulab
