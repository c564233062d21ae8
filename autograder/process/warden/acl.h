#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>

// One group's entry in a file's POSIX access control list. Links are not followed.
namespace gpulab::process {

enum class Access : std::uint8_t { none = 0, passThrough = 1, read = 5 };  // as in a mode

// Like `setfacl -m g:GROUP:ACCESS`. Returns false if the file system has no such lists, or if the
// entry would change what anybody else may do.
bool addAclEntry(const std::filesystem::path& path, gid_t group, Access access);

// With the last entry the list goes too, which gives the file its old mode back.
void removeAclEntry(const std::filesystem::path& path, gid_t group);

}  // namespace gpulab::process
