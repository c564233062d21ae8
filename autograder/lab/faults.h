#pragma once

// What can go wrong that is not the student's doing. Neither is ever scored as a zero.

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpulab {

// A line of one of the course's files.
struct Place {
  std::filesystem::path file;
  unsigned line = 0;  // 0 for the whole file
};

// A mistake in a lab, a dataset or a reference. what() is "FILE:LINE: error: MESSAGE".
struct CourseFault : std::runtime_error {
  CourseFault(const Place& place, const std::string& message);
};

// A missing tool or device, or a failure of the grader itself.
struct MachineFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// " Did you mean `mse`?" or, if nothing is close, " The labs are blur, mse."
std::string suggestionOrList(std::string_view name, const std::vector<std::string>& known,
                             std::string_view subject);

// Relative to the current folder if the file is inside it.
std::string displayPath(const std::filesystem::path& file);
// With line ends as LF and no byte-order mark. Throws CourseFault.
std::string readCourseText(const std::filesystem::path& file);

}  // namespace gpulab
