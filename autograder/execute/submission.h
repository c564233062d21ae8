#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "autograder/lab/lab.h"
#include "autograder/process/scratch.h"
#include "autograder/toolchain/compiler.h"

namespace gpulab {

// One student's file, built into a runner for one target, in a folder of its own.
class Submission {
 public:
  // With `secrets`, all that it runs is confined, and they are hidden beside the course's own.
  Submission(const Lab& lab, const std::string& source, Target target,
             std::optional<std::vector<std::filesystem::path>> secrets);

  // These two may run at the same time.
  BuildStep build();
  void buildDebugPtx();

  const Lab& lab() const { return lab_; }
  const std::string& source() const { return source_; }
  Target target() const { return target_; }
  bool isEmulated() const {
    return target_ == Target::emulator && lab_.language == Lab::Language::cuda;
  }
  std::string debugPtx() const;  // empty if there is none that fits the runner
  std::vector<std::string> deviceSourceFiles() const;
  // The lab's file name for our copy of the file; otherwise the name as it is.
  std::string plainName(const std::string& file) const;

  // The runner, with no limits yet. It may write only in `scratch`.
  Command command(const std::filesystem::path& scratch) const;

 private:
  const std::filesystem::path& buildPlace() const { return folder_.path(); }
  std::filesystem::path kernelCache() const { return folder_.path() / "kernels"; }
  std::optional<Confinement> confinement(const std::filesystem::path& writable) const;
  Compiler compiler() const;
  BuildStep assemble() const;
  BuildStep link();

  const Lab& lab_;
  Target target_;
  std::optional<std::vector<std::filesystem::path>> secrets_;
  ScratchFolder folder_;
  std::string source_;
  std::filesystem::path program_;
  std::string object_;
  std::string debugPtx_;
  std::atomic<bool> mayNeedDebugPtx_ = true;
};

}  // namespace gpulab
