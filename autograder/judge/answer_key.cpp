#include "autograder/judge/answer_key.h"

#include "autograder/toolchain/lab_build.h"

namespace gpulab {

void AnswerKey::prepare(const std::vector<const Case*>& cases, const Progress& progress) {
  generateOnFirstUse(lab_, cases, progress);
  reference();
  for (const Case* testCase : cases) {
    if (!testCase->gpuOnly) answersOf(*testCase);
  }
}

std::shared_ptr<const Answers> AnswerKey::answersOf(const Case& testCase) {
  // A GPU's cases are too large to keep.
  if (testCase.gpuOnly) return std::make_shared<Answers>(lab_, testCase, reference());
  Slot& slot = slots_[&testCase - lab_.cases.data()];
  const std::scoped_lock lock(slot.mutex);
  if (!slot.answers) slot.answers = std::make_shared<Answers>(lab_, testCase, reference());
  return slot.answers;
}

std::filesystem::path AnswerKey::reference() {
  const std::scoped_lock lock(building_);
  if (reference_.empty()) reference_ = referenceProgram(lab_);
  return reference_;
}

}  // namespace gpulab
