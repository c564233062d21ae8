#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

#include "autograder/cli/command.h"
#include "autograder/cli/progress.h"
#include "autograder/cli/student.h"
#include "autograder/html/page.h"
#include "autograder/lab/mutants.h"
#include "autograder/lab/skeleton.h"
#include "autograder/report/picture.h"
#include "autograder/report/report.h"
#include "autograder/toolchain/source.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace fs = std::filesystem;
namespace {

int exitStatusOf(const LabResult& result) {
  if (result.status == Status::passed) return 0;
  return result.isGraded() ? kExitFailed : kExitFault;
}

class TestCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("LAB", labName_, "The lab; with none, a table of all");
    arguments.option("--case", options_.onlyCases, "Run only this case, and show what it prints");
    arguments.flag("--all", everyCase_, "List every case, and every error of the first failure");
    arguments.flag("--watch", watch_, "Test again whenever the file is saved");
    arguments.choice("--device", device_, {"auto", "emulator", "gpu"},
                     "auto scores on the emulator, and adds times if there is a GPU");
    arguments.option("--json", jsonFile_, "Write the result to this file");
    arguments.option("--report", reportFile_, "Write it, with pictures, to this .html file");
    arguments.option("--from", folder_, "Take the student's file from this folder");
    arguments.option("--file", file_, "Test this file, whatever its name");
    arguments.flag("--hidden", options_.hidden, "For staff: run and show the hidden cases too");
    arguments.option("--mutant", mutant_, "For staff: test this mutant of the solution");
    arguments.option("-j,--jobs", options_.jobs, "How many things to run at once");
  }

  int run() override {
    checkReportName(reportFile_);
    course_ = findCourse();
    options_.device = device_ == "gpu"    ? DeviceChoice::gpu
                      : device_ == "auto" ? DeviceChoice::automatic
                                          : DeviceChoice::emulator;
    // Somebody else's code never runs unconfined.
    if (options_.hidden) options_.sandbox = Sandbox::required;
    if (!folder_.empty() && !fs::is_directory(folder_)) {
      throw std::invalid_argument(formatted("there is no folder {}", folder_));
    }
    labName_ = labNameOrCurrent(course_, labName_);
    if (!labName_.empty()) return watch_ ? watch() : testOne();
    if (watch_ || !reportFile_.empty() || !file_.empty() || !mutant_.empty() ||
        !options_.onlyCases.empty())
      chosenLab({});
    return testAll();
  }

 private:
  // In --from's folder itself, or where a course, its labs/ or its solutions/ would have it.
  fs::path fileOf(const Lab& lab) const {
    if (!file_.empty()) return file_;
    if (folder_.empty()) return lab.studentFile();
    const fs::path top = folder_;
    for (const fs::path& folder :
         {top, top / lab.folderName, top / lab.name, top / "labs" / lab.folderName}) {
      if (fs::exists(folder / lab.fileName())) return folder / lab.fileName();
    }
    return top / lab.fileName();
  }

  std::string mutantSource(const Lab& lab) const {
    std::vector<std::string> names;
    for (const Mutant& mutant : loadMutants(lab)) {
      if (mutant.name == mutant_) return mutant.source;
      names.push_back(mutant.name);
    }
    throw std::invalid_argument(
        formatted("the mutants of {} are {}", lab.name, joined(names, ", ")));
  }

  // make runs us in the root, but editors look for files from where the student typed it.
  static std::string shownName(const fs::path& file) {
    const char* typedIn = std::getenv("LAB_FOLDER");
    const bool isThere = typedIn != nullptr && fs::current_path() / typedIn == file.parent_path();
    return isThere ? file.filename().string() : displayPath(file);
  }

  LabResult gradeLab(const std::string& name, bool mayRecall) {
    try {
      const Lab lab = loadLab(course_, name);
      Grader grader(lab, options_);
      if (!mutant_.empty()) return grader.grade(mutantSource(lab));
      const fs::path file = fileOf(lab);
      if (!fs::exists(file)) {
        return {.lab = lab.name,
                .status = Status::notStarted,
                .maxScore = lab.maxScore(),
                .message = formatted("{}: error: there is no such file", shownName(file))};
      }
      const std::string source = readFile(file);
      const bool isOwn = file == lab.studentFile();
      // The table scores on the emulator alone.
      GradeOptions forTable = options_;
      if (forTable.device == DeviceChoice::automatic) forTable.device = DeviceChoice::emulator;
      const Grader tableGrader(lab, forTable);
      if (mayRecall && !isUntouched(lab, source)) {
        if (std::optional<LabResult> known = recallResult(tableGrader, source)) return *known;
      }
      LabResult result = grader.grade(source, shownName(file));
      rememberResult(tableGrader, source, result);
      if (isOwn && writePictures(result, lab.folder() / "pictures"))
        pictures_ = lab.folder() / "pictures";
      return result;
    } catch (const CourseFault& fault) {
      return {.lab = name, .status = Status::courseFault, .message = fault.what()};
    }
  }

  std::string rerunCommand(const std::string& lab) const {
    if (folder_.empty() && file_.empty() && mutant_.empty() && !options_.hidden &&
        device_ == "auto")
      return {};
    std::string command =
        formatted("{} test {}", shellQuoted(displayPath(buildFolder() / "bin/gpulab")), lab);
    if (!folder_.empty()) command += " --from " + shellQuoted(folder_);
    if (!file_.empty()) command += " --file " + shellQuoted(file_);
    if (!mutant_.empty()) command += " --mutant " + mutant_;
    if (device_ != "auto") command += " --device " + device_;
    return command + (options_.hidden ? " --hidden" : "") + " --case ";
  }

  void showNextStep(const LabResult& result) const {
    if (!pictures_.empty())
      show(formatted("The pictures are in {}.\n", printable(displayPath(pictures_))));
    if (!folder_.empty() || !file_.empty() || !mutant_.empty() || result.isPartial) return;
    const std::vector<std::string> names = course_.labNames();
    const auto next = std::ranges::find(names, result.lab) + 1;
    if (result.status == Status::notStarted) {
      show(formatted("Read handouts/{}.md. If you get stuck: make hint LAB={}\n",
                     course_.labFolders[next - 1 - names.begin()], result.lab));
    } else if (result.status == Status::passed && result.score == result.maxScore &&
               next != names.end()) {
      show(formatted("Next: make test LAB={}\n", *next));
    }
  }

  int testOne() {
    const LabResult result = gradeLab(labName_, false);
    show(resultText(result, {Audience::staff, style_.color, everyCase_, rerunCommand(result.lab)}));
    showNextStep(result);
    if (!jsonFile_.empty()) writeFile(jsonFile_, resultJson(result, Audience::staff));
    if (!reportFile_.empty()) {
      show(writeReportPage(reportFile_, {{"result", resultJson(result, Audience::staff)},
                                         {"exhibits", exhibitsJson(result)}}));
    }
    return exitStatusOf(result);
  }

  int testAll() {
    if (options_.device == DeviceChoice::automatic) options_.device = DeviceChoice::emulator;
    std::vector<LabResult> results;
    int status = 0;
    for (const std::string& name : course_.labNames()) {
      const LabResult& result = results.emplace_back(gradeLab(name, jsonFile_.empty()));
      show(progressRow(course_.labFolders[results.size() - 1], result, style_));
      if (result.status != Status::notStarted) status = std::max(status, exitStatusOf(result));
    }
    show(progressSummary(results));
    if (!jsonFile_.empty()) writeFile(jsonFile_, resultsJson(results));
    return status;
  }

  // It compares contents: WSL and network drives give neither notifications nor reliable times.
  [[noreturn]] int watch() {
    const fs::path file = fileOf(loadLab(course_, labName_));
    for (std::optional<std::string> tested;;
         std::this_thread::sleep_for(std::chrono::milliseconds{200})) {
      std::ifstream stream(file, std::ios::binary);  // An editor may remove it while it saves.
      const std::string text(std::istreambuf_iterator<char>(stream), {});
      if (tested && (text.empty() || text == *tested)) continue;
      tested = text;
      show(style_.color ? "\x1b[H\x1b[2J" : "\n");
      testOne();
      show(style_.faint(formatted("Watching {}. Ctrl-C stops.", printable(shownName(file)))) +
           '\n');
    }
  }

  Course course_;
  GradeOptions options_ = interactiveOptions();
  Style style_ = styleFor(stdout);
  std::string labName_;
  std::string device_ = "auto";
  std::string jsonFile_;
  std::string reportFile_;
  std::string folder_;
  std::string file_;
  std::string mutant_;
  fs::path pictures_;
  bool everyCase_ = false;
  bool watch_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> testCommand() { return std::make_unique<TestCommand>(); }

}  // namespace gpulab
