#include "autograder/audit/audit.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "autograder/audit/claims.h"
#include "autograder/audit/guesses.h"
#include "autograder/audit/texts.h"
#include "autograder/bench/speed.h"
#include "autograder/lab/digest.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

std::string contentsOf(const fs::path& folder) {
  std::map<fs::path, std::string> digests;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file()) digests[entry.path()] = sha256(readFile(entry.path()));
  }
  std::string all;
  for (const auto& [file, digest] : digests)
    all += file.lexically_relative(folder).string() + digest;
  return all;
}

// One lab's proofs, which any threads may run. The first is of its data, and the rest of its
// claims.
class LabProofs {
 public:
  LabProofs(const Course& course, const std::string& name, const GradeOptions& options) {
    audit_.folderName = name;
    try {
      const Lab lab = loadLab(course, name);
      audit_.folderName = lab.folderName;
      if (bench::hasPlan(lab)) bench::loadPlan(lab);
      if (lab.speed) bench::speedPlan(lab);
      audit_.errors = skeletonErrors(lab);
      const std::vector<Mutant> mutants = usableMutants(lab);
      claims_ = claimsOf(lab, mutants);
      audit_.warnings = omissionsOf(lab, mutants.size());
      audit_.scope = scopeOf(lab, claims_);
      grader_.emplace(lab, options);
      key_ = fingerprint({grader_->fingerprint(), contentsOf(lab.datasetFolder()),
                          contentsOf(course.includeFolder())});
    } catch (const CourseFault& fault) {
      giveUp(fault);
      claims_.clear();
    }
    unfinished_ = size();
  }

  std::size_t size() const { return 1 + claims_.size(); }

  // Returns the audit if this proof was the last to end.
  std::optional<LabAudit> run(std::size_t index) {
    try {
      if (!hasGivenUp_) prove(index == 0 ? nullptr : &claims_[index - 1]);
    } catch (const CourseFault& fault) {
      giveUp(fault);
    }
    const std::scoped_lock lock(mutex_);
    if (--unfinished_ != 0) return std::nullopt;
    grader_.reset();  // It holds every dataset.
    std::ranges::sort(audit_.errors);
    return audit_;
  }

 private:
  // Mutants go stale whenever the solution is rewritten, which must not hold up the other proofs.
  std::vector<Mutant> usableMutants(const Lab& lab) {
    try {
      if (fs::exists(lab.solutionFolder() / "mutants.toml")) return loadMutants(lab);
    } catch (const CourseFault& fault) {
      audit_.errors.emplace_back(fault.what());
    }
    return {};
  }

  void prove(const Claim* claim) {
    const std::string key = claim ? fingerprint({key_, claim->verdict, claim->source}) : key_;
    const fs::path stamp = cacheFolder() / "audit" / key;
    if (fs::exists(stamp)) return;
    const std::optional<std::string> error =
        claim ? refute(*claim, *grader_) : winningGuess(*grader_);
    if (!error) writeFile(stamp, "");
    const std::scoped_lock lock(mutex_);
    if (error) audit_.errors.push_back(*error);
    if (claim) ++audit_.builds;
  }

  // Every other proof would meet the same fault.
  void giveUp(const CourseFault& fault) {
    const std::scoped_lock lock(mutex_);
    if (!hasGivenUp_.exchange(true)) audit_.errors.emplace_back(fault.what());
  }

  std::optional<Grader> grader_;
  std::vector<Claim> claims_;
  std::string key_;  // changes with all that a proof rests on, but for its claim
  std::atomic<bool> hasGivenUp_ = false;
  std::mutex mutex_;
  std::size_t unfinished_ = 0;
  LabAudit audit_;
};

}  // namespace

void auditLabs(const Course& course, const std::vector<std::string>& names, GradeOptions options,
               const std::function<void(const LabAudit&)>& report) {
  const unsigned threads = std::exchange(options.jobs, 1);
  options.hidden = true;
  options.gradeUntouched = true;
  options.withSpeed = false;
  options.device = DeviceChoice::emulator;

  std::list<LabProofs> labs;
  std::vector<std::pair<LabProofs*, std::size_t>> proofs;
  for (const std::string& name : names) {
    LabProofs& lab = labs.emplace_back(course, name, options);
    for (std::size_t i = 0; i < lab.size(); ++i) proofs.emplace_back(&lab, i);
  }
  std::mutex reporting;
  forEachInParallel(proofs.size(), threads, [&](std::size_t i) {
    const std::optional<LabAudit> audit = proofs[i].first->run(proofs[i].second);
    const std::scoped_lock lock(reporting);
    if (audit) report(*audit);
  });
}

}  // namespace gpulab
