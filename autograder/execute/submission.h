#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "autograder/lab/lab.h"
#include "autograder/toolchain/compiler.h"
#include "support/files.h"

namespace gpulab {

// One student's file, built into a runner for one target, in a folder of its own.
class Submission {
 public:
  Submission(const Lab& lab, const std::string& source, Target target, bool confined,
             const std::filesystem::path& scratch);

  // These two may run at the same time.
  BuildStep build();
  void buildDebugPtx();

  const Lab& lab() const { return lab_; }
  Target target() const { return target_; }
  bool isEmulated() const { return target_ == Target::emulator && lab_.language == Lab::Language::cuda; }
  const std::filesystem::path& folder() const { return folder_.path(); }
  std::string debugPtx() const;  // empty if there is none that fits the runner
  std::vector<std::string> deviceSourceFiles() const;
  // The lab's file name for our copy of the file; otherwise the name as it is.
  std::string plainName(const std::string& file) const;

  // The runner, with no limits yet. It may write only in `scratch`.
  Command command(const std::filesystem::path& scratch) const;

 private:
  std::filesystem::path buildPlace() const { return folder_.path() / "build"; }
  std::optional<Confinement> confinement(const std::filesystem::path& writable) const;
  Compiler compiler() const;
  BuildStep link();

  const Lab& lab_;
  Target target_;
  bool confined_;
  TemporaryFolder folder_;
  std::filesystem::path program_;
  std::string object_;
  std::string debugPtx_;
};

}  // namespace gpulab
