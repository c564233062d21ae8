#include "autograder/marks/gradebook.h"

#include <algorithm>
#include <cctype>

#include "support/format.h"
#include "support/text.h"

namespace gpulab::classroom {
namespace {

constexpr std::string_view kBlackboardPoints = "[Total Pts: ";
constexpr std::size_t kNarrowestWorksheet = 6;

bool isCanvasHeader(const TableRow& row) {
  return findColumn(row, {"Student", "LastName"}) && findColumn(row, {"ID"});
}

bool isBlackboardHeader(const TableRow& row) {
  return findColumn(row, {"Username"}) && row.cells.size() > 1;
}

// Moodle's headers are in the user's language, but it has two like "Last modified (grade)".
bool isMoodleHeader(const TableRow& row) {
  if (findColumn(row, {"Identifier"}) && findColumn(row, {"Grade"})) return true;
  const auto isQualified = [](const std::string& title) { return title.ends_with(')'); };
  return row.cells.size() >= kNarrowestWorksheet &&
         std::ranges::count_if(row.cells, isQualified) >= 2;
}

bool isAnyHeader(const TableRow& row) {
  return isCanvasHeader(row) || isBlackboardHeader(row) || isMoodleHeader(row);
}

std::string trailingDigits(const std::string& text) {
  return text.substr(text.find_last_not_of("0123456789") + 1);
}

// Canvas ends an assignment's title with its id: "Lab 8 (55)".
std::optional<std::string> canvasTitle(const std::string& header) {
  const std::size_t open = header.rfind('(');
  if (open == std::string::npos || !header.ends_with(')')) return std::nullopt;
  if (!isDigits(header.substr(open + 1, header.size() - open - 2))) return std::nullopt;
  return header.substr(0, open);
}

std::string titleOf(const std::string& header) {
  return canvasTitle(header).value_or(header.substr(0, header.find(kBlackboardPoints)));
}

// "Lab08: MSE" gives " lab 8 mse ", so that "lab 1" is not found in "lab 12".
std::string asWords(const std::string& title) {
  std::string words = " ";
  for (const unsigned char letter : lowerCase(title) + ' ') {
    const bool isDigit = std::isdigit(letter) != 0;
    const bool inWord = letter >= 0x80 || std::isalnum(letter) != 0;
    const bool afterDigit = std::isdigit(static_cast<unsigned char>(words.back())) != 0;
    if (words.back() != ' ' && (!inWord || isDigit != afterDigit)) words += ' ';
    if (isDigit && words.ends_with(" 0")) words.pop_back();
    if (inWord) words += static_cast<char>(letter);
  }
  return words;
}

}  // namespace

Gradebook::Gradebook(const std::filesystem::path& file, const std::string& column,
                     const std::vector<std::string>& labNames)
    : table_(file, "Canvas's `Student` and `ID`, Moodle's `Identifier` or Blackboard's `Username`",
             isAnyHeader),
      wantedColumn_(column),
      labNames_(labNames) {
  if (isCanvasHeader(table_.header())) {
    readCanvas();
  } else if (isBlackboardHeader(table_.header()) && !table_.column({"Identifier"})) {
    readBlackboard();
  } else {
    readMoodle();
  }
  if (students_.empty()) table_.fail({}, "it lists no students");
  if (!pointsPossible_.empty() && !parsePoints(pointsPossible_)) {
    table_.fail(table_.header(), formatted("`{}` is out of `{}`, which is no plain number",
                                           columnTitle(), pointsPossible_));
  }
}

void Gradebook::readCanvas() {
  lms_ = Lms::canvas;
  std::vector<std::size_t> assignments;
  for (std::size_t column = 0; column < table_.header().cells.size(); ++column) {
    if (canvasTitle(table_.header().at(column))) assignments.push_back(column);
  }
  chooseColumn(assignments);
  std::vector<std::size_t> names{*table_.column({"Student", "LastName"})};
  if (const auto given = table_.column({"FirstName"})) names.push_back(*given);
  for (const std::size_t index : table_.body()) {
    const TableRow& row = table_.row(index);
    const std::string id = row.at(table_.column({"ID"}));
    if (!id.empty()) {
      addStudent(index, id, names);
    } else if (squeezed(row.at(0)) == "pointspossible" || parsePoints(row.at(column_))) {
      pointsPossible_ = row.at(column_);
    }
  }
}

void Gradebook::readBlackboard() {
  lms_ = Lms::blackboard;
  std::vector<std::size_t> items;
  for (std::size_t column = 0; column < table_.header().cells.size(); ++column) {
    if (table_.header().at(column).contains('|')) items.push_back(column);
  }
  chooseColumn(items);
  const std::string title = columnTitle();
  if (const std::size_t at = title.find(kBlackboardPoints); at != std::string::npos) {
    const std::size_t start = title.find_first_of("0123456789", at);  // after any "up to"
    if (start != std::string::npos) {
      pointsPossible_ = title.substr(start, title.find_first_of(" ]", start) - start);
    }
  }
  std::vector<std::size_t> names;
  for (const char* part : {"Last Name", "First Name"}) {
    if (const auto column = table_.column({part})) names.push_back(*column);
  }
  for (const std::size_t row : table_.body()) {
    const std::string username = table_.row(row).at(table_.column({"Username"}));
    if (!username.empty()) addStudent(row, username, names);
  }
}

// In any language the grade, its maximum, whether it may change and the time of submission stand
// side by side, and the last two headers in parentheses are the two times.
void Gradebook::readMoodle() {
  lms_ = Lms::moodle;
  const TableRow& header = table_.header();
  std::vector<std::size_t> times;
  for (std::size_t column = 3; column < header.cells.size(); ++column) {
    if (header.at(column).ends_with(')')) times.push_back(column);
  }
  const std::optional<std::size_t> grade =
      table_.column({wantedColumn_.empty() ? "Grade" : wantedColumn_});
  if (!grade && times.size() < 2) table_.fail(header, "name the column of grades with --column");
  column_ = grade ? *grade : times[times.size() - 2] - 3;
  const std::size_t submitted = table_.column({"Last modified (submission)"}).value_or(column_ + 3);
  const std::size_t maximum = table_.column({"Maximum Grade"}).value_or(column_ + 1);
  const std::size_t identifier = table_.column({"Identifier"}).value_or(0);
  for (const std::size_t index : table_.body()) {
    const TableRow& row = table_.row(index);
    const std::string id = trailingDigits(row.at(identifier));
    if (id.empty()) continue;
    const std::optional<std::size_t> name =
        table_.column({"Identifier"}) ? table_.column({"Full name"}) : identifier + 1;
    addStudent(index, id, name ? std::vector{*name} : std::vector<std::size_t>{});
    if (row.at(submitted) != "-") students_.back().submitted = row.at(submitted);
    students_.back().team = row.at(table_.column({"Group"}));
    pointsPossible_ = row.at(maximum);
  }
}

void Gradebook::chooseColumn(const std::vector<std::size_t>& columns) {
  const TableRow& header = table_.header();
  const auto matching = [&](const auto& fits) {
    std::vector<std::size_t> found = columns;
    std::erase_if(found, [&](std::size_t column) { return !fits(header.at(column)); });
    return found;
  };
  const auto isWanted = [&](const std::string& title) {
    return asWords(titleOf(title)) == asWords(wantedColumn_) || title == wantedColumn_;
  };
  const auto namesLab = [&](const std::string& title) {
    return std::ranges::any_of(labNames_, [&](const std::string& name) {
      return asWords(titleOf(title)).contains(asWords(name));
    });
  };
  std::vector<std::size_t> found = wantedColumn_.empty() ? matching(namesLab) : matching(isWanted);
  if (const auto exact = table_.column({wantedColumn_}); exact && !wantedColumn_.empty()) {
    found = {*exact};
  }
  if (found.size() != 1) {
    std::vector<std::string> titles;
    for (const std::size_t column : found.empty() ? columns : found) {
      titles.push_back(formatted("`{}`", trimmed(titleOf(header.at(column)))));
    }
    table_.fail(header,
                formatted("cannot tell which column is this lab's; name one with --column: {}",
                          titles.empty() ? "it has no assignments" : joined(titles, ", ")));
  }
  column_ = found[0];
}

void Gradebook::addStudent(std::size_t index, std::string id,
                           const std::vector<std::size_t>& nameColumns) {
  const TableRow& row = table_.row(index);
  Student student{.id = std::move(id), .row = index};
  std::vector<std::string> nameParts;
  for (const std::size_t column : nameColumns) {
    const std::string part = nameParts.emplace_back(row.at(column));
    // Imports go by id, and the filled file is likely to be opened in a spreadsheet first.
    if (inertText(part).starts_with('\'') && !part.starts_with('\'')) {
      table_.set(index, column, '\'' + part);
    }
  }
  student.name = joined(nameParts, ", ");
  for (const char* title :
       {"SIS Login ID", "SIS User ID", "Email address", "Student ID", "ID number", "Username"}) {
    student.otherNames.push_back(row.at(table_.column({title})));
  }
  students_.push_back(std::move(student));
}

void Gradebook::setScore(const Student& student, double score, double maxScore) {
  const double possible = parsePoints(pointsPossible_).value_or(0);
  const std::string text = formatted("{:.2f}", possible > 0 ? score * possible / maxScore : score);
  table_.set(student.row, column_, pointsPossible_.contains(',') ? replaced(text, ".", ",") : text);
}

bool Gradebook::excuse(const Student& student) {
  if (lms_ == Lms::canvas) table_.set(student.row, column_, "EX");
  return lms_ == Lms::canvas;
}

}  // namespace gpulab::classroom
