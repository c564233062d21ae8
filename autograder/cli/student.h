#pragma once

// What the students' commands share.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "autograder/judge/grader.h"

namespace gpulab {

// `name` or, if that is empty, the lab whose folder we are in. Empty if there is none.
std::string labNameOrCurrent(const Course& course, const std::string& name);
// Throws std::invalid_argument if that gives none.
Lab chosenLab(const std::string& name);
// Every lab, unless one is named.
std::vector<std::string> labsOrAll(const Course& course, const std::string& name);

// All cores, progress on stderr, and a sandbox where the machine has one.
GradeOptions interactiveOptions();

// For a command that the reader may paste.
std::string shellQuoted(const std::string& word);

// Writes safe text to stdout at once.
void show(const std::string& text);

}  // namespace gpulab
