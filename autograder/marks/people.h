#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpulab::classroom {

// Finds people by any of their names, ids and addresses, which no two systems spell alike.
class Directory {
 public:
  void add(std::size_t person, const std::vector<std::string>& names);

  // Letter case never counts, and punctuation and accents only where they tell people apart.
  std::set<std::size_t> find(const std::string& name) const;

  struct Match {
    std::optional<std::size_t> person;
    bool ambiguous = false;  // it fits several people, or another entry fits as well
  };
  // Pairs entries with people, one to one. Each entry's first name is tried before any second.
  std::vector<Match> match(const std::vector<std::vector<std::string>>& entries) const;

 private:
  using People = std::map<std::string, std::set<std::size_t>>;

  People exact_;
  People loose_;
  People runTogether_;  // Canvas writes "Student A" as "astudent"
};

}  // namespace gpulab::classroom
