#pragma once

#include <filesystem>
#include <vector>

#include "autograder/process/process.h"

// These act on the calling process, for good, and throw rather than leave a guard out.
namespace gpulab::process {

using Paths = std::vector<std::filesystem::path>;

// Makes every path absolute and free of links, drops those that do not exist, and adds the home
// folders to the secrets.
Confinement resolvePaths(Confinement policy);

// All that the child may read, execute or write.
Paths neededPaths(const Confinement& policy);

// Gives up root, if we have it, for a separate user in `group`, and every file outside the policy.
// Without Landlock, that group's Fences must stand.
void restrictFiles(const Confinement& policy, gid_t group);

void restrictSystemCalls(const Confinement& policy);

bool hasLandlock();
void applyLandlock(const Confinement& policy);

}  // namespace gpulab::process
