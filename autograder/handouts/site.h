#pragma once

#include <filesystem>

#include "autograder/lab/course.h"

namespace gpulab {

// Writes index.html, a page for each lab, and the files that they use. The site needs no server
// and no network. Throws CourseFault, before it writes anything, for a link that leads nowhere.
void writeHandoutSite(const Course& course, const std::filesystem::path& folder);

}  // namespace gpulab
