#include "autograder/process/warden/acl.h"

#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace gpulab::process {
namespace {

namespace fs = std::filesystem;
using AclEntry = posix_acl_xattr_entry;
using Acl = std::vector<AclEntry>;

constexpr const char* kAttribute = "system.posix_acl_access";

// The kernel's own layout.
struct StoredAcl {
  posix_acl_xattr_header header{POSIX_ACL_XATTR_VERSION};
  std::array<AclEntry, XATTR_SIZE_MAX / sizeof(AclEntry)> entries;
};

// A file with no list has the one that its mode stands for. Empty if there is no such file.
Acl readAcl(const fs::path& path) {
  StoredAcl stored;
  const ssize_t size = ::lgetxattr(path.c_str(), kAttribute, &stored, sizeof stored);
  if (size > 0) {
    return {stored.entries.begin(),
            stored.entries.begin() + (size - sizeof stored.header) / sizeof(AclEntry)};
  }
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return {};
  const auto entry = [&](std::uint16_t tag, int shift) {
    return AclEntry{tag, static_cast<std::uint16_t>(status.st_mode >> shift & S_IRWXO), ~0U};
  };
  return {entry(ACL_USER_OBJ, 6), entry(ACL_GROUP_OBJ, 3), entry(ACL_OTHER, 0)};
}

bool writeAcl(const fs::path& path, Acl acl) {
  std::ranges::sort(acl, {}, [](const AclEntry& each) { return std::pair(each.e_tag, each.e_id); });
  StoredAcl stored;
  std::ranges::copy(acl, stored.entries.begin());
  const std::size_t size = sizeof stored.header + acl.size() * sizeof(AclEntry);
  return ::lsetxattr(path.c_str(), kAttribute, &stored, size, 0) == 0;
}

std::uint16_t& rightsOf(Acl& acl, int tag) {
  return std::ranges::find(acl, tag, &AclEntry::e_tag)->e_perm;
}

bool namesAnybody(const Acl& acl) {
  return std::ranges::any_of(
      acl, [](const AclEntry& each) { return each.e_tag == ACL_USER || each.e_tag == ACL_GROUP; });
}

// In a list that names nobody, the mask limits only the file's own group.
void foldMask(Acl& acl) {
  const auto mask = std::ranges::find(acl, ACL_MASK, &AclEntry::e_tag);
  if (mask == acl.end()) return;
  rightsOf(acl, ACL_GROUP_OBJ) &= mask->e_perm;
  acl.erase(mask);
}

}  // namespace

bool addAclEntry(const fs::path& path, gid_t group, Access access) {
  Acl acl = readAcl(path);
  if (acl.empty()) return true;
  if (!namesAnybody(acl)) {
    foldMask(acl);
    const std::uint16_t mask = rightsOf(acl, ACL_GROUP_OBJ) | std::to_underlying(Access::read);
    acl.push_back({ACL_MASK, mask, ~0U});
  }
  if (rightsOf(acl, ACL_MASK) == 0) return false;  // Linux ignores such a list
  acl.push_back({ACL_GROUP, std::to_underlying(access), group});
  return writeAcl(path, std::move(acl));
}

void removeAclEntry(const fs::path& path, gid_t group) {
  Acl acl = readAcl(path);
  const auto isTheGroups = [&](const AclEntry& each) {
    return each.e_tag == ACL_GROUP && each.e_id == group;
  };
  if (std::erase_if(acl, isTheGroups) == 0) return;
  if (!namesAnybody(acl)) foldMask(acl);
  writeAcl(path, std::move(acl));
}

}  // namespace gpulab::process
