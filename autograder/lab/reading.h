#pragma once

// The parts of reading a lab.toml. Each throws CourseFault.

#include "autograder/lab/lab.h"
#include "autograder/lab/toml.h"

namespace gpulab {

Expression readExpression(const TomlValue& value);
std::optional<Expression> readExpressionAt(const TomlValue& table, std::string_view key);
Tolerance readTolerance(const TomlValue& value);
// A text that is safe as a file name and in a command.
std::string checkedWord(std::string word, const TomlValue& source);

Entry readEntry(const TomlValue& table);
// Appends the [[case]] tables of `file` to the lab, whose entries are read.
void readCases(const TomlValue& file, const TomlValue& defaults, bool hidden, Lab& lab);

}  // namespace gpulab
