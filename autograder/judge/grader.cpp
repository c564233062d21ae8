#include "autograder/judge/grader.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "autograder/bench/speed.h"
#include "autograder/judge/rules.h"
#include "autograder/judge/score.h"
#include "autograder/lab/digest.h"
#include "autograder/lab/skeleton.h"
#include "autograder/toolchain/gpu.h"
#include "autograder/toolchain/lab_build.h"
#include "autograder/toolchain/toolchain.h"
#include "emulator/device/client.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

using Cases = std::vector<const Case*>;

constexpr std::size_t kLargestSource = 1 << 20;

// Smallest first, and public before hidden.
Cases selectCases(const Lab& lab, const GradeOptions& options, Target target) {
  Cases cases;
  std::vector<std::string> names;
  for (const Case& testCase : lab.cases) {
    if (testCase.hidden && !options.hidden) continue;
    names.push_back(testCase.name);
    const bool chosen =
        options.onlyCases.empty() || std::ranges::contains(options.onlyCases, testCase.name);
    if (chosen && (target == Target::gpu || !testCase.gpuOnly)) cases.push_back(&testCase);
  }
  for (const std::string& name : options.onlyCases) {
    if (std::ranges::contains(names, name)) continue;
    throw std::invalid_argument(
        formatted("{} has no case `{}`.{}", lab.name, name, suggestion(name, names)));
  }
  if (cases.empty()) throw std::invalid_argument("that case runs only with --device gpu");
  std::ranges::stable_sort(cases, {}, [&](const Case* testCase) {
    return std::pair(testCase->hidden, sizeOf(lab, *testCase).work);
  });
  return cases;
}

// Built from their contents, so that a copy of the build folder is the same gpulab.
const std::string& programsFingerprint() {
  static const std::string kFingerprint = fingerprint(
      {readFile("/proc/self/exe"), readFile(buildFolder() / device::kDeviceProgram),
       readFile(buildFolder() / "lib/libgpulab-cuda.so"), readFile(runnerObject("cuda.o"))});
  return kFingerprint;
}

std::string notStartedMessage(const LabResult& result) {
  const std::string_view before =
      std::string_view(result.source).substr(0, result.source.find(kSkeletonMark));
  return formatted("{}:{}: error: this lab is not started. Begin at this {}.", result.file,
                   std::ranges::count(before, '\n') + 1, kSkeletonMark);
}

// Only the start of a line names a file; the rest may quote the source.
std::string renamedInDiagnostics(std::string_view text, const std::string& from,
                                 const std::string& to) {
  std::string renamed;
  for (const std::string_view line : splitLines(text)) {
    renamed += line.starts_with(from + ':') ? to + std::string(line.substr(from.size()))
                                            : std::string(line);
    renamed += '\n';
  }
  return renamed;
}

void showFileAs(const std::string& name, LabResult& result) {
  const auto rename = [&](Location& location) {
    if (location.file == result.file) location.file = name;
  };
  for (CaseResult& each : result.cases) {
    for (Finding& finding : each.findings) std::ranges::for_each(finding.locations, rename);
  }
  for (BudgetResult& budget : result.budgets) std::ranges::for_each(budget.lines, rename);
  for (BrokenRule& rule : result.brokenRules) std::ranges::for_each(rule.lines, rename);
  for (LineProfile& line : result.lines) rename(line.location);
  result.message = renamedInDiagnostics(result.message, result.file, name);
  result.warnings = renamedInDiagnostics(result.warnings, result.file, name);
  result.file = name;
}

}  // namespace

struct Grader::State {
  // What one file's run on one target found.
  struct Trial {
    BuildStep build;
    std::vector<CaseRun> runs;
    std::vector<BrokenRule> brokenRules;
  };

  struct Remembered {
    std::mutex mutex;
    std::shared_ptr<const Answers> answers;
  };

  State(Lab theLab, GradeOptions theOptions)
      : lab(std::move(theLab)), options(std::move(theOptions)), remembered(lab.cases.size()) {}

  Target scoringTarget() const {
    return options.device == DeviceChoice::gpu ? Target::gpu : Target::emulator;
  }
  bool scoresSpeed() const {
    return lab.speed && options.hidden && options.withSpeed && options.onlyCases.empty();
  }
  bool isOpenCl() const { return lab.language == Lab::Language::opencl; }

  std::shared_ptr<const Answers> answersOf(const Case& testCase) {
    // A GPU's cases are too large to keep.
    if (testCase.gpuOnly) return std::make_shared<Answers>(lab, testCase, reference);
    Remembered& slot = remembered[&testCase - lab.cases.data()];
    const std::scoped_lock lock(slot.mutex);
    if (!slot.answers) slot.answers = std::make_shared<Answers>(lab, testCase, reference);
    return slot.answers;
  }

  void prepare(Target target) {
    const std::scoped_lock lock(preparing);
    if (prepared.contains(target)) return;
    if (target == Target::gpu && !findGpu()) {
      throw MachineFault("found no NVIDIA GPU. `--device emulator` needs none.");
    }
    if (scoresSpeed() && !findGpu()) {
      throw MachineFault(formatted("{} has points for speed, which need an NVIDIA GPU", lab.name));
    }
    if (options.hidden && !fs::exists(lab.hiddenCasesFile()) && !fs::exists(lab.solutionFolder())) {
      throw CourseFault({lab.hiddenCasesFile()},
                        "hidden cases need the staff's copy of the course");
    }
    if (isOpenCl()) installOpenCl(lab.course, target, options.progress);
    const Cases cases = selectCases(lab, options, target);
    generateOnFirstUse(lab, cases, options.progress);
    if (reference.empty()) reference = referenceProgram(lab);
    for (const Case* testCase : cases) {
      if (!testCase->gpuOnly) answersOf(*testCase);
    }
    prepared.insert(target);
  }

  std::optional<std::vector<fs::path>> secrets() const {
    static const std::optional<std::string> kObstacle = whyCannotConfine();
    if (!kObstacle) return options.secrets;
    if (options.sandbox == Sandbox::required) throw MachineFault(*kObstacle);
    return std::nullopt;
  }

  BuildStep build(Submission& submission, bool withDebugPtx) {
    BuildStep step;
    if (isOpenCl() || submission.target() == Target::gpu) prepare(submission.target());
    const std::array<std::function<void()>, 3> tasks{[&] { step = submission.build(); },
                                                     [&] { prepare(submission.target()); },
                                                     [&] { submission.buildDebugPtx(); }};
    forEachInParallel(withDebugPtx ? 3 : 2, options.jobs, [&](std::size_t i) { tasks[i](); });
    return step;
  }

  Trial attempt(const std::string& source, Target target, const std::string& until = {}) {
    Submission submission(lab, source, target, secrets());
    Trial trial{.build = build(submission, until.empty())};
    if (!trial.build.succeeded) return trial;
    const Cases cases = selectCases(lab, options, target);
    // Times need the GPU to themselves.
    const CaseRunner runner(
        submission, [this](const Case& each) { return answersOf(each); },
        target == Target::gpu ? 1 : options.jobs);
    if (isOpenCl()) trial.build = runner.buildKernels(*cases[0]);
    if (!trial.build.succeeded) return trial;
    trial.runs = runner.runAll(cases, until);
    if (submission.isEmulated()) {
      trial.brokenRules = applyRules(submission, runner, trial.runs, options.onlyCases.empty());
    }
    return trial;
  }

  // Nothing that happens on the GPU may change the score.
  void addGpuAdvice(LabResult& result) {
    result.gpu = findGpu()->name;
    try {
      Trial trial = attempt(result.source, Target::gpu);
      if (!trial.build.succeeded) result.gpuProblem = trial.build.diagnostics;
      for (CaseRun& run : trial.runs) result.gpuCases.push_back(std::move(run.result));
    } catch (const std::runtime_error& error) {
      result.gpuProblem = error.what();
    }
  }

  void grade(LabResult& result, const std::string& until) {
    const Target target = scoringTarget();
    result.compiler = isOpenCl() ? "OpenCL" : toolchain().version;
    Trial trial = attempt(result.source, target, until);
    result.device = target == Target::gpu ? findGpu()->name
                    : isOpenCl()          ? poclVersion()
                                          : "emulator";
    if (options.hidden) result.seedFingerprint = seedFingerprint(lab.course);
    (trial.build.succeeded ? result.warnings : result.message) = trial.build.diagnostics;
    result.status = Status::buildError;
    if (!trial.build.succeeded) return;

    std::erase_if(trial.runs, [&](const CaseRun& run) {
      if (target == Target::gpu) result.gpuCases.push_back(run.result);
      return run.testCase->gpuOnly && options.onlyCases.empty();
    });
    if (target == Target::gpu) result.gpu = result.device;
    result.brokenRules = std::move(trial.brokenRules);
    result.isPartial = !options.onlyCases.empty();
    score(lab, trial.runs, target == Target::emulator && !result.isPartial, result);
    if (scoresSpeed() && result.isGraded()) bench::addSpeedPoints(lab, secrets(), result);
    // Code that is known to be wrong may hang a GPU that others share.
    const bool worthTiming =
        result.status == Status::passed || result.status == Status::unsupported;
    if (options.device == DeviceChoice::automatic && worthTiming && findGpu()) addGpuAdvice(result);
  }

  const Lab lab;
  const GradeOptions options;
  std::mutex preparing;
  std::set<Target> prepared;
  fs::path reference;
  std::vector<Remembered> remembered;  // by case
};

Grader::Grader(Lab lab, GradeOptions options)
    : state_(std::make_unique<State>(std::move(lab), std::move(options))) {
  selectCases(state_->lab, state_->options, state_->scoringTarget());
}

Grader::~Grader() = default;

const Lab& Grader::lab() const { return state_->lab; }

void Grader::prepare() {
  state_->secrets();
  state_->prepare(state_->scoringTarget());
}

std::shared_ptr<const Answers> Grader::answers(const Case& testCase) {
  prepare();
  return state_->answersOf(testCase);
}

LabResult Grader::grade(const std::string& source, const std::string& shownAs) {
  return grade(source, shownAs, {});
}

LabResult Grader::gradeUntil(const std::string& verdict, const std::string& source) {
  return grade(source, {}, verdict);
}

LabResult Grader::grade(const std::string& source, const std::string& shownAs,
                        const std::string& until) {
  const Lab& lab = state_->lab;
  const LabResult blank{.lab = lab.name,
                        .maxScore = lab.maxScore(),
                        .labVersion = lab.version,
                        .file = lab.fileName(),
                        .source = source.size() > kLargestSource ? "" : decodeText(source)};
  LabResult result = blank;
  const auto conclude = [&](Status status, std::string message) {
    result = blank;
    result.status = status;
    result.message = std::move(message);
  };
  try {
    if (source.size() > kLargestSource) {
      conclude(Status::buildError, formatted("{}:1:1: error: the file is over 1 MiB", blank.file));
    } else if (!state_->options.gradeUntouched && isUntouched(lab, source)) {
      conclude(Status::notStarted, notStartedMessage(blank));
    } else {
      state_->grade(result, until);
    }
  } catch (const CourseFault& fault) {
    conclude(Status::courseFault, fault.what());
  } catch (const std::exception& fault) {
    conclude(Status::machineFault, fault.what());
  }
  showFileAs(shownAs.empty() ? blank.file : shownAs, result);
  return result;
}

std::string Grader::fingerprint() const {
  const Lab& lab = state_->lab;
  const GradeOptions& options = state_->options;
  std::string data;
  for (const Case* testCase : selectCases(lab, options, Target::emulator)) {
    data += testCase->name + '\n';
    for (const auto& file : testCase->files) data += sha256(readFile(file.second));
  }
  if (options.hidden && fs::exists(lab.hiddenCasesFile())) {
    data += readCourseText(lab.hiddenCasesFile()) + seedFingerprint(lab.course);
  }
  if (state_->scoresSpeed() && findGpu())
    data += findGpu()->name + readCourseText(lab.solutionFile());
  const std::string settings =
      formatted("{} {}", std::to_underlying(options.device), options.gradeUntouched);
  return gpulab::fingerprint(
      {lab.version, data, settings, toolchain().version, programsFingerprint()});
}

}  // namespace gpulab
