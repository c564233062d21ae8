#pragma once

#include <filesystem>
#include <string>

#include "autograder/process/process.h"
#include "autograder/process/scratch.h"

namespace gpulab {

// A confined command that does `deed` (see misbehave/main.cpp) in `scratch`.
inline Command misbehaving(const ScratchFolder& scratch, const std::string& deed,
                           const std::string& argument = "") {
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("misbehave");
  return {.arguments = {program, deed, argument},
          .folder = scratch.path(),
          .limits = {.wallTime = std::chrono::seconds(60)},
          .confinement = Confinement{.execute = {program}, .write = {scratch.path()}}};
}

}  // namespace gpulab
