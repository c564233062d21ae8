#pragma once

#include <array>
#include <filesystem>

#include "autograder/process/process.h"
#include "support/descriptor.h"

namespace gpulab::process {

inline constexpr std::array kSharedFolders{"/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue",
                                           "/run/lock"};

// What stands in for Landlock, for root: entries in access control lists that shut out one child's
// group and nobody else. Inside a secret, only the way to what the child needs stays open.
//
// The entries go with this object. A note of them is kept meanwhile, so that if the warden is
// killed, the next one removes them.
class Fences {
 public:
  explicit Fences(const Confinement& policy);
  Fences(const Fences&) = delete;
  Fences& operator=(const Fences&) = delete;
  ~Fences();

  gid_t group() const { return group_; }

 private:
  gid_t group_ = 0;
  OwnedDescriptor note_;  // locked for as long as the entries are needed
};

}  // namespace gpulab::process
