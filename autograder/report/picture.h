#pragma once

// Of a lab whose output is an image, these show the first case that fails, or else the largest.

#include <filesystem>
#include <string>

#include "autograder/judge/result.h"

namespace gpulab {

// Null if there is none.
const Picture* pictureToShow(const LabResult& result);
// The output, the expected one and their difference side by side, in a terminal's colours.
std::string pictureText(const LabResult& result);
// The same as BMP files. Returns whether there were any.
bool writePictures(const LabResult& result, const std::filesystem::path& folder);

}  // namespace gpulab
