#include "autograder/marks/people.h"

#include <algorithm>

#include "autograder/marks/table.h"
#include "support/text.h"

namespace gpulab::classroom {
namespace {

// "A, Student" is also "Student A".
std::string givenNameFirst(const std::string& name) {
  const std::size_t comma = name.find(',');
  return comma == std::string::npos ? name : name.substr(comma + 1) + name.substr(0, comma);
}

// Canvas writes "Student A" as "astudent".
std::string asCanvasWrites(const std::string& name) {
  const std::size_t space = name.rfind(' ');
  return space == std::string::npos ? "" : squeezed(name.substr(space) + name.substr(0, space));
}

}  // namespace

void Directory::add(std::size_t person, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    exact_[lowerCase(name)].insert(person);
    exact_[lowerCase(inertText(name))].insert(person);  // as grades.csv shows it
    loose_[squeezed(name)].insert(person);
    loose_[squeezed(givenNameFirst(name))].insert(person);
  }
  exact_.erase("");
  loose_.erase("");
}

std::set<std::size_t> Directory::find(const std::string& name) const {
  if (const auto found = exact_.find(lowerCase(name)); found != exact_.end()) return found->second;
  for (const std::string& form : {name, givenNameFirst(name)}) {
    if (const auto found = loose_.find(squeezed(form)); found != loose_.end()) return found->second;
  }
  const auto found = exact_.find(asCanvasWrites(name));
  return found == exact_.end() ? std::set<std::size_t>() : found->second;
}

std::vector<Directory::Match> Directory::match(
    const std::vector<std::vector<std::string>>& entries) const {
  std::size_t ranks = 0;
  for (const std::vector<std::string>& names : entries) ranks = std::max(ranks, names.size());
  std::vector<Match> matches(entries.size());
  std::vector<std::set<std::size_t>> fitting(entries.size());
  std::set<std::size_t> taken;
  const auto isTaken = [&](std::size_t person) { return taken.contains(person); };

  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::map<std::size_t, std::vector<std::size_t>> claims;  // entries, by person
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
      if (matches[entry].person || rank >= entries[entry].size()) continue;
      std::set<std::size_t> people = find(entries[entry][rank]);
      std::erase_if(people, isTaken);
      if (people.size() == 1) claims[*people.begin()].push_back(entry);
      fitting[entry].merge(people);
    }
    for (const auto& [person, claimants] : claims) {
      if (claimants.size() > 1) continue;
      matches[claimants[0]].person = person;
      taken.insert(person);
    }
  }
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    matches[entry].ambiguous =
        !matches[entry].person && !std::ranges::all_of(fitting[entry], isTaken);
  }
  return matches;
}

}  // namespace gpulab::classroom
