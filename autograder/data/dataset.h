#pragma once

// A case's inputs and golden outputs on disk. Each function throws CourseFault or MachineFault.

#include <map>
#include <string>
#include <vector>

#include "autograder/lab/lab.h"
#include "autograder/toolchain/progress.h"

namespace gpulab {

// Packed elements by buffer. In a sweep they hold one part for each call, but for shared inputs.
struct Dataset {
  std::map<std::string, std::string> inputs;
  std::map<std::string, std::string> goldens;
  std::string checksums;  // of its recipe and its files
};

// Whether the case's dataset is in the repository, rather than made on first use.
bool isCommitted(const Lab& lab, const Case& testCase);

// Makes, in one run of the generator, those of these datasets that are made on first use and are
// missing or stale.
void generateOnFirstUse(const Lab& lab, const std::vector<const Case*>& cases,
                        const Progress& progress);

// Replaces the committed set, whole, and forgets the others. Returns its size in bytes.
std::uint64_t regenerateDatasets(const Lab& lab);

// Verifies the recipe and the checksums.
Dataset loadDataset(const Lab& lab, const Case& testCase);

}  // namespace gpulab
