#include "autograder/lab/skeleton.h"

#include <cctype>

#include "autograder/lab/digest.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kBegin = "// BEGIN SOLUTION";
constexpr std::string_view kEnd = "// END SOLUTION";
constexpr std::string_view kSkeletonOnly = "// SKELETON:";

// Takes the solution one line at a time.
class SkeletonWriter {
 public:
  void add(std::string_view line, const Place& place) {
    const std::string_view text = trimmed(line);
    const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
    if (text.starts_with(kBegin)) {
      if (state_ != State::outside) throw CourseFault(place, "the last region has not ended");
      begin(text.substr(kBegin.size()), indent);
    } else if (text.starts_with(kEnd)) {
      if (state_ == State::outside) throw CourseFault(place, "no region has begun");
      state_ = State::outside;
    } else if (text.starts_with(kSkeletonOnly)) {
      keep(formatted("{}{}", indent, trimmed(text.substr(kSkeletonOnly.size()))));
    } else if (state_ == State::outside || (state_ == State::task && text.starts_with("//"))) {
      keep(line);
    } else {
      state_ = State::solution;
    }
  }

  std::string finish(const Place& place) const {
    if (state_ != State::outside) throw CourseFault(place, "the last region has not ended");
    if (!skeleton_.contains(kSkeletonMark)) {
      throw CourseFault(place, formatted("no region is marked with `{}: task`", kBegin));
    }
    return skeleton_;
  }

 private:
  enum class State : std::uint8_t { outside, task, solution };

  void begin(std::string_view task, std::string_view indent) {
    state_ = task.empty() ? State::solution : State::task;
    if (!task.empty()) keep(formatted("{}// {}{}", indent, kSkeletonMark, task));
  }

  // A region that vanishes would leave two blank lines.
  void keep(std::string_view line) {
    if (!line.empty() || !skeleton_.ends_with("\n\n")) skeleton_.append(line) += '\n';
  }

  State state_ = State::outside;
  std::string skeleton_;
};

}  // namespace

std::string skeletonOf(const Lab& lab) {
  const std::string solution = readCourseText(lab.solutionFile());
  SkeletonWriter writer;
  Place place{lab.solutionFile()};
  for (const std::string_view line : splitLines(solution)) {
    ++place.line;
    writer.add(line, place);
  }
  return writer.finish(place);
}

SkeletonUpdate updateSkeleton(const Lab& lab) {
  const std::string skeleton = skeletonOf(lab);
  const bool exists = fs::exists(lab.studentFile());
  const std::string current = exists ? readFile(lab.studentFile()) : "";
  if (exists && current != skeleton && !isUntouched(lab, current))
    return SkeletonUpdate::keptEdited;
  if (current != skeleton) writeFile(lab.studentFile(), skeleton);
  writeFile(skeletonDigestFile(lab), skeletonDigest(skeleton));
  return current == skeleton ? SkeletonUpdate::unchanged : SkeletonUpdate::written;
}

bool isUntouched(const Lab& lab, std::string_view source) {
  const fs::path file = skeletonDigestFile(lab);
  return fs::exists(file) && readCourseText(file) == skeletonDigest(source);
}

fs::path skeletonDigestFile(const Lab& lab) { return lab.folder() / ".skeleton"; }

std::string skeletonDigest(std::string_view source) {
  std::string text = decodeText(std::string(source));
  std::erase_if(text, [](unsigned char character) { return std::isspace(character) != 0; });
  return sha256(text) + '\n';
}

}  // namespace gpulab
