#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "autograder/process/system.h"
#include "autograder/process/warden/confine.h"
#include "support/files.h"

namespace gpulab::process {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAclAttribute = "system.posix_acl_access";

// The kernel's own layout.
struct Acl {
  posix_acl_xattr_header header{POSIX_ACL_XATTR_VERSION};
  std::array<posix_acl_xattr_entry, 512> entries;
};

std::vector<posix_acl_xattr_entry> readAcl(const fs::path& path, mode_t mode) {
  Acl acl;
  const ssize_t size = ::getxattr(path.c_str(), kAclAttribute, &acl, sizeof acl);
  if (size > 0)
    return {acl.entries.begin(),
            acl.entries.begin() + (size - sizeof acl.header) / sizeof(posix_acl_xattr_entry)};
  const auto entry = [mode](std::uint16_t tag, int shift) {
    return posix_acl_xattr_entry{tag, static_cast<std::uint16_t>(mode >> shift & 7), ~0U};
  };
  return {entry(ACL_USER_OBJ, 6), entry(ACL_GROUP_OBJ, 3), entry(ACL_MASK, 3), entry(ACL_OTHER, 0)};
}

bool isOurs(const posix_acl_xattr_entry& entry) {
  return entry.e_tag == ACL_GROUP && entry.e_id == kSandboxGroup;
}

std::optional<std::uint16_t> rightsGiven(const fs::path& path, mode_t mode) {
  if ((mode & S_IRWXG) == 0) return std::nullopt;  // Linux ignores a list whose mask is empty
  for (const posix_acl_xattr_entry& entry : readAcl(path, mode))
    if (isOurs(entry)) return entry.e_perm;
  return std::nullopt;
}

// Sets what kSandboxGroup may do, like `setfacl -m g:GROUP:RIGHTS`. Returns false on a file system
// that has no access control lists.
bool setRights(const fs::path& path, mode_t mode, std::uint16_t rights) {
  if (rightsGiven(path, mode) == rights) return true;
  std::vector<posix_acl_xattr_entry> entries = readAcl(path, mode);
  std::erase_if(entries, isOurs);
  entries.push_back({ACL_GROUP, rights, kSandboxGroup});
  for (posix_acl_xattr_entry& entry : entries)
    if (entry.e_tag == ACL_MASK && entry.e_perm == 0) entry.e_perm = ACL_EXECUTE;
  std::ranges::sort(entries, {}, [](const auto& e) { return std::tuple(e.e_tag, e.e_id); });

  Acl acl;
  if (entries.size() > acl.entries.size()) return false;
  std::ranges::copy(entries, acl.entries.begin());
  const std::size_t size = sizeof acl.header + entries.size() * sizeof(posix_acl_xattr_entry);
  return ::setxattr(path.c_str(), kAclAttribute, &acl, size, 0) == 0;
}

// Children that run together need different paths, so a way that was opened for one stays open.
void fence(const fs::path& path, const Paths& needed, bool namedAsSecret) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode)) return;
  const mode_t mode = status.st_mode;
  const std::uint16_t given = rightsGiven(path, mode).value_or(0);
  const auto liesInside = [&](const fs::path& other) { return isWithin(other, path); };

  if (std::ranges::find(needed, path) != needed.end()) {
    setRights(path, mode, ACL_READ | ACL_EXECUTE);
  } else if ((given & ACL_READ) != 0 && !namedAsSecret) {
    return;
  } else if (given == ACL_EXECUTE || std::ranges::any_of(needed, liesInside)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path))
      fence(entry, needed, false);
    setRights(path, mode, ACL_EXECUTE);
  } else if ((mode & S_IRWXO) != 0 && !setRights(path, mode, 0)) {
    throw ProcessError("cannot hide " + path.string() +
                       " from student code: there is no Landlock here, and its file system has no "
                       "access control lists. Close it with `chmod o-rwx`");
  }
}

}  // namespace

void fenceOff(const fs::path& secret, const Paths& needed) { fence(secret, needed, true); }

void forbidWriting(const fs::path& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) != 0)
    setRights(folder, status.st_mode, ACL_EXECUTE);
}

}  // namespace gpulab::process
