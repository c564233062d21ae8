#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "autograder/intake/lms_names.h"
#include "autograder/marks/table.h"

namespace gpulab::classroom {

// A gradebook that Canvas, Moodle or Blackboard exported, and will take back.
class Gradebook {
 public:
  struct Student {
    std::string name;
    std::string id;  // as the same LMS puts it in a download
    std::vector<std::string> otherNames;
    std::string submitted;  // Moodle's, in words
    std::string extension;  // Moodle's, in words, if it granted one
    std::string team;       // Moodle's, where the assignment is handed in by teams
    std::size_t row = 0;
  };

  // The lab's column is the one that `column` names or, if that is empty, the only one whose title
  // has one of `labNames` in it. Throws CourseFault.
  Gradebook(const std::filesystem::path& file, const std::string& column,
            const std::vector<std::string>& labNames);

  Lms lms() const { return lms_; }
  const std::vector<Student>& students() const { return students_; }
  std::string columnTitle() const { return table_.header().at(column_); }

  // These return what the instructor should know of the change, if anything. The score is scaled
  // to the points that the column is worth.
  std::string setScore(const Student& student, double score, double maxScore);
  std::string excuse(const Student& student);

  // With the ending of the export, which is how Blackboard tells tabs from commas.
  std::string filledName() const;
  std::string bytes() const { return table_.bytes(); }

 private:
  void readCanvas();
  void readMoodle();
  void readBlackboard();
  // Among those whose header `isAssignment` accepts.
  void chooseColumn(const std::function<bool(const std::string&)>& isAssignment);
  Student& addStudent(std::size_t row, std::string id, const std::vector<std::size_t>& nameColumns);

  Table table_;
  std::string wantedColumn_;
  std::vector<std::string> labNames_;
  Lms lms_ = Lms::none;
  std::vector<Student> students_;
  std::size_t column_ = 0;
  std::string pointsPossible_;  // as written; empty if the file does not say
};

}  // namespace gpulab::classroom
