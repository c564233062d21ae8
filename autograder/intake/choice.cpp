#include <algorithm>

#include "autograder/intake/submission.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::classroom {
namespace {

using Claim = Candidate::Claim;

std::string pathsOf(const std::vector<Candidate>& candidates) {
  std::vector<std::string> paths;
  paths.reserve(candidates.size());
  for (const Candidate& candidate : candidates) paths.push_back(candidate.path);
  return joined(paths, ", ");
}

// A whole path is preferred, so that "mse.cu" can be told from "old/mse.cu".
std::vector<Candidate> namedBy(std::vector<Candidate> candidates, const std::string& override) {
  const bool exact = std::ranges::contains(candidates, override, &Candidate::path);
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return exact ? candidate.path != override : !candidate.path.ends_with('/' + override);
  });
  return candidates;
}

// The strongest claims of the last attempt that has any.
std::vector<Candidate> strongest(std::vector<Candidate> candidates) {
  std::erase_if(candidates, [](const Candidate& each) { return each.claim == Claim::doubtful; });
  if (candidates.empty()) return {};
  const Candidate best = std::ranges::min(candidates, [](const Candidate& a, const Candidate& b) {
    return a.time != b.time ? a.time > b.time : a.claim < b.claim;
  });
  std::erase_if(candidates, [&](const Candidate& each) {
    return each.time != best.time || each.claim != best.claim;
  });
  return candidates;
}

Choice withoutFile(const Submission& submission) {
  if (!submission.problems.empty()) {
    return {.kind = Choice::Kind::unreadable, .note = joined(submission.problems, "; ")};
  }
  std::vector<std::string> sent = submission.otherFiles;
  if (!submission.candidates.empty()) sent.insert(sent.begin(), pathsOf(submission.candidates));
  if (sent.empty()) return {.kind = Choice::Kind::missing, .note = "sent nothing"};
  return {.kind = Choice::Kind::noFile, .note = "no file is the lab's among " + joined(sent, ", ")};
}

}  // namespace

Choice chooseFile(const Submission& submission, const std::string& override) {
  const std::vector<Candidate>& all = submission.candidates;
  const std::vector<Candidate> best = override.empty() ? strongest(all) : namedBy(all, override);
  if (best.empty() && !override.empty() && !all.empty()) {
    return {
        .kind = Choice::Kind::ambiguous,
        .note = formatted("the override names {}, but the files are {}", override, pathsOf(all))};
  }
  if (best.empty()) return withoutFile(submission);

  const auto differs = [&](const Candidate& each) { return each.textDigest != best[0].textDigest; };
  // Work that was set aside by its name may still be all the work there is.
  const bool hidesWork =
      override.empty() && best[0].claim == Claim::skeleton && std::ranges::any_of(all, differs);
  if (hidesWork || std::ranges::any_of(best, differs)) {
    return {.kind = Choice::Kind::ambiguous,
            .note = "several files may be the one to grade: " + pathsOf(hidesWork ? all : best)};
  }

  std::vector<std::string> notes = submission.problems;
  if (!override.empty()) notes.clear();
  if (override.empty() && best[0].claim == Claim::defines) {
    notes.push_back(formatted("graded {}, the only file with the lab's function", best[0].path));
  }
  return {Choice::Kind::file, best[0], joined(notes, "; ")};
}

}  // namespace gpulab::classroom
