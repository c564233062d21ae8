#include "autograder/cli/command.h"

#include <algorithm>

#include "autograder/bench/benchmark.h"
#include "autograder/bench/report.h"
#include "autograder/cli/bench_predicted.h"
#include "autograder/lab/skeleton.h"
#include "autograder/lab/work_files.h"
#include "autograder/toolchain/gpu.h"
#include "autograder/toolchain/toolchain.h"
#include "emulator/target/performance.h"
#include "support/files.h"
#include "support/format.h"
#include "support/parallel.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

using namespace bench;

// A peer's failure is no fault of the course or the student.
bool hasFailed(const LabTimes& times) {
  const auto isAtFault = [](const Time& time) {
    return time.role != EntrantRole::peer && time.verdict > Time::Verdict::unchecked;
  };
  return std::ranges::any_of(times.absent, isAtFault) ||
         std::ranges::any_of(times.rows, [&](const Row& row) {
           return row.inContract && std::ranges::any_of(row.times, isAtFault);
         });
}

class BenchCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("LAB", names_, "The labs (default: all that have a benchmark)");
    arguments.option("--file", file_, "Time this file instead of the student's");
    arguments.option("--out", out_, "Write table.md and roofline.svg to this folder");
    arguments.option("--memory", mebibytes_,
                     "The most GPU memory, in MiB, for the buffers of one size");
    arguments.option("-j,--jobs", options_.jobs, "How many builds to run in parallel");
  }

  int run() override {
    const std::vector<Lab> labs = chosenLabs();
    if (!file_.empty() && labs.size() != 1) throw std::invalid_argument("--file needs one LAB");
    if (!findGpu()) return showPredictions(labs);
    const std::optional<Entrant> work = labs.size() == 1 ? studentsWork(labs[0]) : std::nullopt;
    return work ? timeAndProfile(labs[0], *work) : timeOnGpu(labs);
  }

 private:
  std::vector<Lab> chosenLabs() {
    const Course course = findCourse();
    const std::string current = labNameOrCurrent(course, {});
    if (names_.empty() && !current.empty()) names_ = {current};
    std::vector<Lab> labs;
    for (const std::string& name : names_.empty() ? course.labNames() : names_)
      labs.push_back(loadLab(course, name));
    return labs;
  }

  // Nothing, for a lab that is not started.
  std::optional<Entrant> studentsWork(const Lab& lab) const {
    if (file_.empty() && !fs::exists(lab.studentFile())) return std::nullopt;
    const SourceFiles files =
        decoded(readWork(lab, file_.empty() ? lab.studentFile() : fs::path(file_)));
    Entrant entrant{.name = "yours", .source = files.at(lab.fileName()), .headers = files};
    if (isUntouched(lab, files)) return std::nullopt;
    if (!whyCannotConfine()) entrant.secrets.emplace();
    return entrant;
  }

  int showPredictions(const std::vector<Lab>& labs) const {
    show(formatted(
        "There is no NVIDIA GPU here, so these times are predicted for an {}, not measured.\n",
        target::kH100.name));
    int status = 0;
    bool hasProfiled = false;
    for (const Lab& lab : labs) {
      std::vector<Entrant> entrants = names_.empty() ? std::vector<Entrant>{} : staffEntrants(lab);
      if (const std::optional<Entrant> work = studentsWork(lab)) entrants = {*work};
      hasProfiled = hasProfiled || !entrants.empty();
      for (const Entrant& entrant : entrants) {
        const Profiled profiled = profileOnEmulator(lab, entrant, options_, styleFor(stdout));
        show('\n' + profiled.text);
        if (!profiled.isRight) status = kExitFailed;
      }
    }
    if (!hasProfiled) show("Start a lab to see them.\n");
    return status;
  }

  // The GPU gives the times, and only the emulator says where they go.
  int timeAndProfile(const Lab& lab, const Entrant& work) {
    const int status = hasPlan(lab) ? timeOnGpu({lab}) : 0;
    show(formatted("\nThis profile is from the emulator, and its times are predicted for an {}.\n",
                   target::kH100.name));
    const Profiled profiled = profileOnEmulator(lab, work, options_, styleFor(stdout));
    show('\n' + profiled.text);
    return profiled.isRight ? status : kExitFailed;
  }

  void addBenchmark(const Lab& lab) {
    if (!hasPlan(lab) && names_.empty()) return;
    if (!hasPlan(lab)) {
      throw std::invalid_argument(formatted(
          "{0} has no bench.toml. `make test LAB={0}` times its cases on this GPU.", lab.name));
    }
    BenchPlan plan = loadPlan(lab);
    shrinkToFit(plan, bufferBytes());
    std::vector<Entrant> entrants = peerEntrants(plan);
    for (const Entrant& entrant : staffEntrants(lab)) entrants.push_back(entrant);
    if (const std::optional<Entrant> work = studentsWork(lab)) {
      entrants.push_back(*work);
      withStudent_ = true;
    }
    benchmarks_.emplace_back(std::move(plan), entrants);
  }

  std::uint64_t bufferBytes() const {
    return mebibytes_ == 0 ? usableGpuBytes() : std::uint64_t{mebibytes_} << 20;
  }

  // All of it is done first, since a busy CPU would launch kernels late.
  void prepare() {
    std::vector<std::function<void()>> tasks;
    for (Benchmark& benchmark : benchmarks_)
      std::ranges::move(benchmark.preparations(), std::back_inserter(tasks));
    options_.progress("building the programs and running the CPU references");
    forEachInParallel(tasks.size(), options_.jobs, [&](std::size_t i) { tasks[i](); });
  }

  int timeOnGpu(const std::vector<Lab>& labs) {
    for (const Lab& lab : labs) addBenchmark(lab);
    if (benchmarks_.empty()) throw std::invalid_argument("no lab has a bench.toml");
    const fs::path folder = out_.empty() ? cacheFolder() / "bench" : fs::path(out_);
    fs::create_directories(folder);
    prepare();
    const Peaks peaks = measurePeaks(labs[0].course, bufferBytes());
    showAndKeep(
        formatted("{}, {}: a copy moves {:.0f} GB/s, and arithmetic reaches {:.0f} GFLOP/s.\n"
                  "Times are medians, in milliseconds. Ratios are for your version; without it, "
                  "for the tuned version or the solution.\n\n",
                  findGpu()->name, toolchain().version, peaks.bytesPerSecond / 1e9,
                  peaks.flopsPerSecond / 1e9));
    showAndKeep(tableHead(withStudent_));
    std::vector<LabTimes> all;
    std::string notes;
    for (const Benchmark& benchmark : benchmarks_) {
      showAndKeep(tableRows(all.emplace_back(benchmark.run(peaks)), withStudent_));
      notes += remarks(all.back());
    }
    if (!notes.empty()) showAndKeep('\n' + notes);
    writeFile(folder / "table.md", table_);
    writeFile(folder / "roofline.svg", rooflineSvg(all, peaks, findGpu()->name));
    show(formatted("\nThe roofline is in {}.\n", printable(displayPath(folder / "roofline.svg"))));
    return std::ranges::any_of(all, hasFailed) ? kExitFailed : 0;
  }

  void showAndKeep(const std::string& text) {
    show(text);
    table_ += text;
  }

  GradeOptions options_ = interactiveOptions();
  std::vector<std::string> names_;
  std::string file_;
  std::string out_;
  unsigned mebibytes_ = 0;
  std::list<Benchmark> benchmarks_;
  bool withStudent_ = false;
  std::string table_;
};

}  // namespace

std::unique_ptr<Subcommand> benchCommand() { return std::make_unique<BenchCommand>(); }

}  // namespace gpulab
