#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "autograder/lab/faults.h"

namespace gpulab {

using Variables = std::map<std::string, double, std::less<>>;

// Arithmetic in a lab.toml, such as "ceil(n / 32) + 8". docs/lab-format.md has the grammar.
class Expression {
 public:
  Expression() = default;                     // "0"
  Expression(std::string text, Place place);  // throws CourseFault

  double evaluate(const Variables& variables) const;  // throws CourseFault
  const std::string& text() const { return text_; }
  const std::vector<std::string>& names() const { return names_; }  // of its variables
  const Place& place() const { return place_; }

 private:
  std::string text_ = "0";
  Place place_;
  std::vector<std::string> names_;
};

}  // namespace gpulab
