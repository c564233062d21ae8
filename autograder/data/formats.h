#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "autograder/lab/sizes.h"

namespace gpulab {

// The packed elements in `content`, whose format the file's ending gives. Throws CourseFault,
// naming the file, if its type, size or byte order is not the one asked for.
std::string decodeArray(std::string content, const std::filesystem::path& file, Element element,
                        const Shape& shape);

std::string encodeNpy(std::string_view elements, Element element, const Shape& shape);

}  // namespace gpulab
