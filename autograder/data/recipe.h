#pragma once

// What goes into a dataset, and the generator's run that makes it.

#include <filesystem>
#include <string>
#include <vector>

#include "autograder/lab/sizes.h"

namespace gpulab {

inline constexpr std::string_view kChecksumFile = "SHA256SUMS";

// One input or golden output of a case.
struct StoredArray {
  const Argument* buffer = nullptr;
  bool isGolden = false;
  std::string fileName;            // "in.npy" or "out.golden.npy"
  Shape shape;                     // for one call
  std::size_t parts = 1;           // calls that have their own
  std::filesystem::path existing;  // the file that the case names, if it does

  std::string readExisting() const;
};

std::vector<StoredArray> arraysOf(const Lab& lab, const Case& testCase);

// The first line of the dataset's checksum file. It changes with whatever could change the data.
std::string recipeLine(const Lab& lab, const Case& testCase);

// Fills `folder`/CASE for each case.
void runGenerator(const Lab& lab, const std::vector<const Case*>& cases,
                  const std::filesystem::path& folder);

}  // namespace gpulab
