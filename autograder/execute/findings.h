#pragma once

#include <functional>
#include <string>
#include <vector>

#include "emulator/device/report.h"

namespace gpulab {

// Takes from a run of -G PTX what only it can show: the names of arrays in what `findings` has
// already, and the mistakes of one kind that optimising hid.
void mergeDebugFindings(std::vector<Finding>& findings, const std::vector<Finding>& debug,
                        Finding::Kind hiddenKind = Finding::Kind::outOfBounds);

void renameLocations(device::Report& report,
                     const std::function<std::string(const std::string&)>& newName);

bool isError(const Finding& finding);
bool isAboutAnArray(const Finding& finding);

}  // namespace gpulab
