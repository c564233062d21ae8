#include "autograder/lab/faults.h"

#include <system_error>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;

CourseFault::CourseFault(const Place& place, const std::string& message)
    : std::runtime_error(formatted("{}{}: error: {}", displayPath(place.file),
                                   place.line == 0 ? "" : formatted(":{}", place.line), message)) {}

std::string suggestionOrList(std::string_view name, const std::vector<std::string>& known,
                             std::string_view subject) {
  const std::string nearest = suggestion(name, known);
  return nearest.empty() ? formatted(" {} are {}.", subject, joined(known, ", ")) : nearest;
}

std::string displayPath(const fs::path& file) {
  const fs::path inside = file.lexically_normal().lexically_relative(fs::current_path());
  return inside.empty() || *inside.begin() == ".." ? file : inside;
}

std::string readCourseText(const fs::path& file) {
  try {
    return replaced(decodeText(readFile(file)), "\r\n", "\n");
  } catch (const std::system_error& error) {
    throw CourseFault({file}, formatted("cannot read this file: {}", error.code().message()));
  }
}

}  // namespace gpulab
