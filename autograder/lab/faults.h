#pragma once

// What can go wrong that is not the student's doing. Neither is ever scored as a zero.

#include <filesystem>
#include <stdexcept>
#include <string>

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

// Relative to the current folder if the file is inside it.
std::string displayPath(const std::filesystem::path& file);
// With line ends as LF and no byte-order mark. Throws CourseFault.
std::string readCourseText(const std::filesystem::path& file);

}  // namespace gpulab
