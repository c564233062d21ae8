#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "autograder/judge/answers.h"

namespace gpulab {

// The answers of a lab's cases, each worked out once. Any number of threads may ask, and each
// function throws CourseFault or MachineFault.
class AnswerKey {
 public:
  explicit AnswerKey(const Lab& lab) : lab_(lab), slots_(lab.cases.size()) {}

  // Makes the missing datasets in one run of the generator, and loads all that are kept.
  void prepare(const std::vector<const Case*>& cases, const Progress& progress);
  std::shared_ptr<const Answers> answersOf(const Case& testCase);

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const Answers> answers;
  };

  std::filesystem::path reference();

  const Lab& lab_;
  std::mutex building_;
  std::filesystem::path reference_;
  std::vector<Slot> slots_;  // by case
};

}  // namespace gpulab
