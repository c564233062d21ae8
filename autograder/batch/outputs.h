#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "autograder/batch/store.h"
#include "autograder/batch/summary.h"
#include "autograder/lab/lab.h"
#include "autograder/marks/gradebook.h"

namespace gpulab::classroom {

struct GradedClass {
  const Lab& lab;
  const Term& term;
  const Download& download;
  const std::vector<Student>& students;
  std::string fingerprint;
  Gradebook* gradebook = nullptr;
};

// Writes every file of `out` afresh from the stored results, holding one of those at a time.
ClassSummary writeOutputs(const std::filesystem::path& out, const GradedClass& graded);

}  // namespace gpulab::classroom
