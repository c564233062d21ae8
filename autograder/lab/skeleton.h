#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "autograder/lab/lab.h"

namespace gpulab {

inline constexpr std::string_view kSkeletonMark = "YOUR CODE HERE";

// The solution with each marked region replaced by its task. Throws CourseFault.
std::string skeletonOf(const Lab& lab);

enum class SkeletonUpdate : std::uint8_t { unchanged, written, keptEdited };
// Writes the skeleton to the student's file, unless someone has edited that.
SkeletonUpdate updateSkeleton(const Lab& lab);

// Whether `source` is the skeleton as handed out, white space aside. It needs no solution: the
// lab's folder holds the skeleton's digest.
bool isUntouched(const Lab& lab, std::string_view source);
std::filesystem::path skeletonDigestFile(const Lab& lab);
std::string skeletonDigest(std::string_view source);  // that file's content

}  // namespace gpulab
