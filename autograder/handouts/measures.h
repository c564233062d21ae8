#pragma once

#include <string_view>

namespace gpulab {

// What one of measureNames() counts, in words for a student. Empty for any other name.
std::string_view meaningOf(std::string_view measure);

}  // namespace gpulab
