#include "autograder/batch/outputs.h"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "autograder/batch/junit.h"
#include "autograder/html/page.h"
#include "autograder/lab/digest.h"
#include "autograder/lab/skeleton.h"
#include "autograder/marks/grades.h"
#include "autograder/report/report.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::classroom {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::vector<std::string>>;

// grades.csv goes last: once it is there, so is the rest.
constexpr std::array kOutputs{"feedback",   "similarity",           "results.json",
                              "junit.xml",  "review.csv",           "changes.csv",
                              "class.html", "gradebook-filled.csv", "gradebook-filled.xls",
                              "grades.csv"};
constexpr std::size_t kLinesShown = 15;

// A label that cannot be a file's name as it is gets a digest, to stay unique.
std::string fileNameOf(const std::string& label) {
  constexpr std::size_t kLongest = 120;
  std::string name = printable(label.substr(0, kLongest));
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter < 0x80 && !std::isalnum(letter) &&
               !std::string_view("-_. @").contains(letter);
      },
      '_');
  if (name.find_first_of(".-") == 0) name[0] = '_';
  return name == label && !name.empty() ? name : name + '_' + sha256(label).substr(0, 8);
}

std::string csvOf(const std::vector<std::string>& header, const Lines& lines) {
  std::string text = csvLine(header);
  for (const std::vector<std::string>& line : lines) text += csvLine(line);
  return text;
}

std::string listed(std::string_view title, std::vector<std::string> lines) {
  if (lines.empty()) return {};
  if (const std::size_t count = lines.size(); count > kLinesShown) {
    lines.resize(kLinesShown);
    lines.push_back(formatted("and {} more", count - kLinesShown));
  }
  for (std::string& line : lines) line = inertText(line);
  return formatted("\n{}\n  {}\n", title, joined(lines, "\n  "));
}

// Builds the files in a folder of its own, and moves them into place when all are whole.
class OutputWriter {
 public:
  OutputWriter(const fs::path& out, const GradedClass& graded)
      : out_(out),
        graded_(graded),
        lab_(graded.lab),
        store_(out),
        draft_(store_.folder() / "draft") {
    fs::remove_all(draft_);
    fs::create_directories(draft_);
    for (auto [stream, name] :
         {std::pair(&json_, "results.json"), std::pair(&junit_, "junit.xml")}) {
      stream->exceptions(std::ios::failbit | std::ios::badbit);
      stream->open(draft_ / name);
    }
    json_ << formatted(R"({{"format": 1, "lab": "{}", "max_score": {}, "students": [)", lab_.name,
                       lab_.maxScore());
    junit_ << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"" << lab_.name
           << "\">\n";
    for (const std::string& stray : graded.download.strayFiles) {
      review_.push_back({"", "", stray + " belongs to no student, and was left out"});
    }
  }

  void add(const Student& student) {
    const std::string& digest = student.choice.file.digest;
    std::optional<Record> record;
    if (!digest.empty()) {
      record = store_.record(graded_.fingerprint, digest)
                   .value_or(Record{.verdict = {.message = "no task finished it"}});
      summary_.hasFaults |= !record->isFinal();
    }
    const Record* found = record ? &*record : nullptr;
    Mark mark = markOf(student, record ? record->verdict : Verdict{}, graded_.term,
                       graded_.term.labs.at(lab_.name));
    fillGradebook(student, mark);
    json_ << (grades_.empty() ? "\n" : ",\n") << studentJson(student, mark, found);
    junit_ << junitSuite(student, mark, found);
    writeFeedback(student, mark, found);
    writePage(student, mark, found);
    if (record && student.sentBy == student.label) {
      writeFile(draft_ / "similarity/submissions" / fileNameOf(student.label) / lab_.fileName(),
                replaced(decodeText(readFile(store_.sources() / digest)), "\r\n", "\n"));
    }
    grades_.push_back({student.label, lab_.name, mark.score, lab_.maxScore(), mark.status});
    for (const std::string& note : mark.review)
      review_.push_back({student.label, mark.status, note});
    Receipt& receipt = receipts_.emplace_back(student.names, digest);
    receipt.names.insert(receipt.names.begin(), student.label);
  }

  ClassSummary finish() {
    json_ << "\n]}\n";
    junit_ << "</testsuites>\n";
    json_.close();
    junit_.close();
    if (fs::exists(lab_.solutionFile())) {
      writeFile(draft_ / "similarity/base" / lab_.fileName(), skeletonOf(lab_));
    }
    if (graded_.gradebook != nullptr)
      writeFile(draft_ / gradebookName(), graded_.gradebook->bytes());
    writeFile(draft_ / "class.html",
              reportPage({{"lab", formatted(R"({{"name": "{}", "max_score": {}}})", lab_.name,
                                            lab_.maxScore())},
                          {"students", '[' + joined(overview_, ",\n") + ']'}}));
    writeFile(draft_ / "review.csv", csvOf({"student", "status", "note"}, review_));
    writeFile(draft_ / "grades.csv", gradesCsv(grades_));

    // Compared with a copy of our own, since staff may have edited grades.csv.
    const fs::path lastGrades = store_.folder() / "grades.csv";
    const Lines moved = fs::exists(lastGrades)
                            ? movedScores(readGrades(lastGrades), readGrades(draft_ / "grades.csv"))
                            : Lines();
    writeFile(draft_ / "changes.csv",
              csvOf({"student", "old_score", "new_score", "old_status", "new_status"}, moved));
    store_.save(receipts_);
    keepEditedGrades(lastGrades);
    moveIntoPlace();
    writeFile(lastGrades, gradesCsv(grades_));
    summary_.text += describe(moved);
    return summary_;
  }

 private:
  std::string gradebookName() const {
    return lowerCase(graded_.gradebookEnding) == ".xls" ? "gradebook-filled.xls"
                                                        : "gradebook-filled.csv";
  }

  void fillGradebook(const Student& student, Mark& mark) const {
    if (student.gradebookRow == nullptr) return;
    if (mark.score)
      graded_.gradebook->setScore(*student.gradebookRow, *mark.score, lab_.maxScore());
    if (mark.status == kExcused && !graded_.gradebook->excuse(*student.gradebookRow)) {
      mark.review.emplace_back("excuse them in the LMS itself: its gradebook file cannot say so");
    }
  }

  void writeFeedback(const Student& student, const Mark& mark, const Record* record) const {
    std::string text = formatted("{}, {}: ", inertText(student.label), lab_.name);
    text += mark.score ? formatted("{} of {} points\n", pointsText(*mark.score),
                                   pointsText(lab_.maxScore()))
                       : formatted("no score ({})\n", mark.status);
    for (const std::string& sentence : mark.adjustments) text += sentence + '\n';
    if (record != nullptr) {
      text +=
          formatted("File: {}, sent by {}\nSHA-256: {}\n\n{}", inertText(student.choice.file.path),
                    inertText(student.sentBy), student.choice.file.digest, record->feedback);
    } else {
      text += inertText(student.choice.note) + '\n';
    }
    writeFile(draft_ / "feedback" / (fileNameOf(student.label) + ".txt"), text);
  }

  void writePage(const Student& student, const Mark& mark, const Record* record) {
    const std::string name = fileNameOf(student.label) + ".html";
    writeFile(draft_ / "feedback" / name,
              reportPage({{"mark", markJson(student, mark, lab_.name, lab_.maxScore())},
                          {"result", record != nullptr ? record->json : ""},
                          {"exhibits", record != nullptr ? record->exhibits : ""}}));
    overview_.push_back(overviewJson(student, mark, record, name));
  }

  void keepEditedGrades(const fs::path& lastGrades) {
    const fs::path current = out_ / "grades.csv";
    if (!fs::exists(current) || !fs::exists(lastGrades)) return;
    const std::string text = readFile(current);
    if (text == readFile(lastGrades) || text == gradesCsv(grades_)) return;
    const std::string name = formatted("grades-edited-{}.csv", sha256(text).substr(0, 8));
    writeFile(out_ / name, text);
    summary_.text += formatted(
        "grades.csv had been edited, and is kept as {}. Use --overrides for "
        "changes that must last.\n",
        name);
  }

  void moveIntoPlace() const {
    for (const char* name : kOutputs) {
      if (!fs::is_regular_file(draft_ / name)) fs::remove_all(out_ / name);
      if (fs::exists(draft_ / name)) fs::rename(draft_ / name, out_ / name);
    }
    fs::remove_all(draft_);
  }

  std::string describe(const Lines& moved) const {
    std::map<std::string, int> scored;
    std::map<std::string, int> unscored;
    for (const GradeRow& row : grades_) ++(row.score ? scored : unscored)[row.status];
    std::string text;
    for (const auto& [title, counts] :
         {std::pair("Scored", scored), std::pair("No score", unscored)}) {
      std::vector<std::string> parts;
      for (const auto& [status, count] : counts) parts.push_back(formatted("{} {}", count, status));
      if (!parts.empty()) text += formatted("{}: {}\n", title, joined(parts, ", "));
    }
    const auto hasTime = [](const Student& each) { return !each.time.empty(); };
    if (graded_.term.labs.at(lab_.name).due && std::ranges::none_of(graded_.students, hasTime)) {
      text +=
          "The submissions carry no times, so the deadline applies only where an override gives "
          "one.\n";
    }

    std::vector<std::string> notes;
    for (const auto& line : review_)
      notes.push_back(line[0] + (line[0].empty() ? "" : ": ") + line[2]);
    std::vector<std::string> changes;
    for (const auto& line : moved) {
      changes.push_back(formatted("{}: {} -> {}", line[0], line[1].empty() ? "none" : line[1],
                                  line[2].empty() ? "none" : line[2]));
    }
    text += listed("To review (review.csv):", notes) +
            listed("Scores that moved (changes.csv):", changes);
    text += formatted("\nWrote {}, with class.html and feedback/ beside it.\n",
                      displayPath(out_ / "grades.csv"));
    if (graded_.gradebook != nullptr) {
      text += formatted("Upload {}: its column `{}` is filled in.\n",
                        displayPath(out_ / gradebookName()),
                        inertText(graded_.gradebook->columnTitle()));
    }
    return text;
  }

  const fs::path& out_;
  const GradedClass& graded_;
  const Lab& lab_;
  Store store_;
  fs::path draft_;
  std::ofstream json_;
  std::ofstream junit_;
  std::vector<GradeRow> grades_;
  std::vector<Receipt> receipts_;
  std::vector<std::string> overview_;
  Lines review_;
  ClassSummary summary_;
};

}  // namespace

void claimOutputFolder(const fs::path& out) {
  const Store store(out);
  for (const char* name : kOutputs) {
    if (fs::exists(out / name) && !fs::exists(store.sources())) {
      throw std::invalid_argument(
          formatted("{} exists, and `gpulab grade` did not write it: choose another --out",
                    displayPath(out / name)));
    }
  }
  if (fs::create_directories(out))
    fs::permissions(out, fs::perms::others_all, fs::perm_options::remove);
  fs::create_directories(store.sources());
}

ClassSummary writeOutputs(const fs::path& out, const GradedClass& graded) {
  OutputWriter writer(out, graded);
  for (const Student& student : graded.students) writer.add(student);
  return writer.finish();
}

}  // namespace gpulab::classroom
