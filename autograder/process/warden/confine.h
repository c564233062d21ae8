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

// Gives up root, if we have it, and every file outside the policy.
void restrictFiles(const Confinement& policy);

void restrictSystemCalls(const Confinement& policy);

bool hasLandlock();
void applyLandlock(const Confinement& policy);

// What stands in for Landlock: access control lists that shut out kSandboxGroup and nobody else.
// Inside a secret, only the way to each of `needed` stays open.
void fenceOff(const std::filesystem::path& secret, const Paths& needed);
void forbidWriting(const std::filesystem::path& folder);

}  // namespace gpulab::process
