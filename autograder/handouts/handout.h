#pragma once

#include <string>

#include "autograder/lab/lab.h"

namespace gpulab {

// The lab's handout as Markdown, with its `{{ contract }}` and `{{ scoring }}` lines filled in from
// lab.toml. It says nothing of hidden cases but that there may be some. Throws CourseFault.
std::string expandedHandout(const Lab& lab);

}  // namespace gpulab
