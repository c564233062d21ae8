#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "autograder/process/process.h"
#include "support/descriptor.h"

// Small pieces of Linux that both gpulab and the warden need.
namespace gpulab::process {

// Passes on a system call's result, or throws "cannot ACTION: why".
template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) throw ProcessError("cannot " + std::string(action) + ": " + std::strerror(errno));
  return result;
}

// A small file of /proc or /sys; empty if it is not there, as when its process has just ended.
std::string kernelFile(const std::filesystem::path& path);

// The number after "NAME" in such a file, or 0.
std::uint64_t numberAfter(std::string_view text, std::string_view name);

// False if the open file has been removed or replaced, as it may be while one waits for its lock.
bool isStillAt(const OwnedDescriptor& file, const std::filesystem::path& path);

// The user or group that belongs to one living process or thread. No account has it.
uid_t sandboxId(pid_t process);
bool isSandboxId(uid_t id);

}  // namespace gpulab::process
