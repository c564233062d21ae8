#pragma once

#include <filesystem>

#include "support/descriptor.h"

namespace gpulab {

// A private temporary folder, removed with this object. If we are killed first, the next gpulab
// to make one removes it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  OwnedDescriptor lock_;
};

}  // namespace gpulab
