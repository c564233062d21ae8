#include "autograder/marks/class_list.h"

#include <algorithm>

#include "autograder/marks/people.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::classroom {
namespace {

// A Student's names begin with these, which may be empty.
enum NameIndex : std::uint8_t { kEmail, kId, kName };

std::string labelOf(Lms lms, const Person& person) {
  const bool byId = person.name.empty() || (lms == Lms::blackboard && !person.id.empty());
  return byId ? person.id : person.name;
}

Student studentOf(Lms lms, const Person& person) {
  return {.label = labelOf(lms, person), .names = {person.email, person.id, person.name}};
}

Directory directoryOf(const std::vector<Student>& students) {
  Directory directory;
  for (std::size_t index = 0; index < students.size(); ++index) {
    directory.add(index, students[index].names);
  }
  return directory;
}

std::vector<Student> sendersOf(const Download& download) {
  std::vector<Student> students;
  for (const Submission& submission : download.submissions) {
    const std::string team = formatted("submission {}", students.size());
    for (const Person& person : submission.people) {
      Student& student = students.emplace_back(studentOf(download.lms, person));
      student.submission = &submission;
      student.time = submission.time;
      student.markedLate = submission.markedLate;
      if (submission.people.size() > 1) student.team = team;
    }
  }
  return students;
}

// Moodle numbers teams and participants alike, and anew for each assignment. Only ASCII is
// compared: an accent has several spellings in file names.
bool namesAgree(const std::string& sent, const std::string& listed) {
  const auto isAscii = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  return !std::ranges::all_of(sent + listed, isAscii) || sent == "Participant" ||
         squeezed(sent).contains(squeezed(listed));
}

// Where the download and the gradebook come from one LMS, its ids alone decide.
std::vector<Directory::Match> gradebookRowsOf(const std::vector<Student>& students, Lms lms,
                                              const Gradebook& gradebook) {
  constexpr std::string_view kOwnId = "lms:id:";
  Directory rows;
  for (std::size_t index = 0; const Gradebook::Student& row : gradebook.students()) {
    rows.add(index, row.otherNames);
    rows.add(index++, {row.name, row.id, std::string(kOwnId) + row.id});
  }
  std::vector<std::vector<std::string>> entries;
  entries.reserve(students.size());
  for (const Student& student : students) {
    const bool byId = lms == gradebook.lms() && !student.names[kId].empty();
    entries.push_back(byId ? std::vector{std::string(kOwnId) + student.names[kId]} : student.names);
  }
  return rows.match(entries);
}

void joinGradebook(std::vector<Student>& students, Lms lms, const Gradebook& gradebook) {
  const std::vector<Gradebook::Student>& rows = gradebook.students();
  const std::vector<Directory::Match> matches = gradebookRowsOf(students, lms, gradebook);
  std::set<std::string> teams;
  for (const Gradebook::Student& row : rows) teams.insert(row.team);

  std::vector<std::optional<std::size_t>> owners(rows.size());
  for (std::size_t index = 0; index < students.size(); ++index) {
    Student& student = students[index];
    const std::optional<std::size_t> row = matches[index].person;
    if (teams.contains(student.label)) {
      student.team = student.label;
    } else if (row && (lms != Lms::moodle || namesAgree(student.names[kName], rows[*row].name))) {
      owners[*row] = index;
    } else {
      student.review.emplace_back(matches[index].ambiguous
                                      ? "no one row of the gradebook is theirs alone"
                                      : "not in the gradebook");
    }
  }
  for (std::size_t index = 0; const Gradebook::Student& row : rows) {
    const std::string name = gradebook.lms() == Lms::canvas ? squeezed(row.name) : row.name;
    const std::optional<std::size_t> owner = owners[index++];
    Student& student = owner ? students[*owner]
                             : students.emplace_back(studentOf(gradebook.lms(), {name, row.id}));
    student.gradebookRow = &row;
    student.names.push_back(row.name);
    student.names.insert(student.names.end(), row.otherNames.begin(), row.otherNames.end());
    if (student.time.empty()) student.time = row.submitted;
    if (!row.team.empty()) student.team = row.team;
  }
}

// An LMS's ids are not the university's, and may equal another student's by chance.
void rejectContradiction(const RosterEntry& entry, const Directory& directory,
                         const std::vector<Student>& students, std::size_t match) {
  for (const std::string& name : entry.names) {
    const std::set<std::size_t> found = directory.find(name);
    if (found.empty() || found.contains(match)) continue;
    throw CourseFault(
        entry.place,
        formatted("this row fits {0}, but its `{1}` fits {2}. Mend or drop that column",
                  students[match].label, name, students[*found.begin()].label));
  }
}

void joinRoster(std::vector<Student>& students, const std::vector<RosterEntry>& roster) {
  std::vector<std::vector<std::string>> entries;
  entries.reserve(roster.size());
  for (const RosterEntry& entry : roster) entries.push_back(entry.names);
  const Directory directory = directoryOf(students);
  const std::vector<Directory::Match> matches = directory.match(entries);

  std::vector<bool> listed(students.size());
  for (std::size_t index = 0; const RosterEntry& entry : roster) {
    const Directory::Match& match = matches[index++];
    const std::string& name = *std::ranges::find_if_not(entry.names, &std::string::empty);
    if (match.ambiguous) {
      throw CourseFault(entry.place,
                        formatted("`{}` fits several students, or another row fits the "
                                  "same one. Add an `id` column",
                                  name));
    }
    if (match.person) {
      rejectContradiction(entry, directory, students, *match.person);
      listed[*match.person] = true;
    }
    Student& student = match.person ? students[*match.person]
                                    : students.emplace_back(studentOf(Lms::none, {name}));
    student.names.insert(student.names.end(), entry.names.begin(), entry.names.end());
    if (!entry.team.empty()) student.team = entry.team;
  }
  for (std::size_t index = 0; index < listed.size(); ++index) {
    if (!listed[index] && students[index].submission != nullptr) {
      students[index].review.emplace_back("not on the roster");
    }
  }
}

// An extension that the LMS granted counts unless staff give their own.
void takeLmsExtension(Student& student, const Term& term) {
  const Gradebook::Student* row = student.gradebookRow;
  if (row == nullptr || row->extension.empty() || student.override.due) return;
  try {
    student.override.due = term.parseMoment(row->extension);
  } catch (const std::invalid_argument& error) {
    student.review.push_back(formatted("the LMS's extension was not applied: {}", error.what()));
  }
}

// Namesakes get their ids. Case is ignored, because some file systems ignore it.
void makeLabelsUnique(std::vector<Student>& students) {
  std::map<std::string, int> uses;
  for (const Student& student : students) ++uses[lowerCase(student.label)];
  std::set<std::string> given;
  for (Student& student : students) {
    if (uses[lowerCase(student.label)] > 1 && !student.names[kId].empty()) {
      student.label += '_' + student.names[kId];
    }
    const std::string stem = student.label;
    for (int copy = 2; !given.insert(lowerCase(student.label)).second; ++copy) {
      student.label = formatted("{}_{}", stem, copy);
    }
    student.names.push_back(student.label);
  }
}

void merge(Override& all, const Override& row) {
  const auto take = [&](auto Override::* field, std::string_view column) {
    const Override unset;
    if (row.*field == unset.*field) return;
    if (all.*field != unset.*field && all.*field != row.*field) {
      throw CourseFault(row.place,
                        formatted("an earlier row gives `{}` another `{}`", row.student, column));
    }
    all.*field = row.*field;
  };
  take(&Override::due, "extension");
  take(&Override::submitted, "submitted");
  take(&Override::points, "points");
  take(&Override::excused, "excused");
  take(&Override::file, "file");
  if (row.adjust) all.adjust = all.adjust.value_or(0) + *row.adjust;
  all.reason += (all.reason.empty() ? "" : "; ") + row.reason;
}

void applyOverrides(std::vector<Student>& students, const std::vector<Override>& overrides) {
  const Directory directory = directoryOf(students);
  for (const Override& override : overrides) {
    const std::set<std::size_t> found = directory.find(override.student);
    if (found.size() == 1) {
      merge(students[*found.begin()].override, override);
      continue;
    }
    std::vector<std::string> labels;
    for (std::size_t index = 0; index < students.size(); ++index) {
      if (found.empty() || found.contains(index)) labels.push_back(students[index].label);
    }
    throw CourseFault(
        override.place,
        found.empty()
            ? formatted("there is no student `{}`.{} Someone who sent nothing must be in the "
                        "--roster or the --gradebook",
                        override.student, suggestion(override.student, labels))
            : formatted("`{}` may be any of {}", override.student, joined(labels, ", ")));
  }
}

}  // namespace

std::vector<Student> listClass(const Download& download, const ClassRecords& records,
                               const Term& term) {
  std::vector<Student> students = sendersOf(download);
  if (records.gradebook != nullptr) joinGradebook(students, download.lms, *records.gradebook);
  if (records.roster) joinRoster(students, *records.roster);
  makeLabelsUnique(students);
  std::ranges::sort(students, {}, &Student::label);
  applyOverrides(students, records.overrides);
  for (Student& student : students) {
    takeLmsExtension(student, term);
    const Submission nothing;
    student.choice = chooseFile(student.submission != nullptr ? *student.submission : nothing,
                                student.override.file);
    student.sentBy = student.label;
    if (!student.choice.file.time.empty()) student.time = student.choice.file.time;
  }
  shareWithinTeams(students, term);
  return students;
}

}  // namespace gpulab::classroom
