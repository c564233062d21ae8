#pragma once

// Builds any CUDA program and runs it on the emulator, as its user and in the current folder.

#include <filesystem>
#include <string>
#include <vector>

#include "autograder/process/process.h"
#include "autograder/process/scratch.h"
#include "autograder/toolchain/compiler.h"
#include "emulator/device/report.h"

namespace gpulab {

struct ProgramRun {
  Outcome outcome;
  device::Report report;  // its locations name the files as the user does
};

class Program {
 public:
  Program(const std::vector<std::string>& files, std::vector<std::string> compileFlags,
          std::vector<std::string> linkFlags);

  BuildStep build();
  // Its streams are ours.
  ProgramRun run(const std::vector<std::string>& arguments, bool checks);

 private:
  void addUnit(const std::string& file);
  BuildStep compileUnits();
  device::Report rehearse(const std::vector<std::string>& arguments);
  Command command(const std::vector<std::string>& arguments) const;
  std::string withUsersNames(std::string text) const;

  ScratchFolder scratch_;
  Compiler compiler_;
  std::vector<std::string> linkFlags_;
  std::vector<std::filesystem::path> units_;                  // our copies of the files
  std::vector<std::pair<std::string, std::string>> aliases_;  // ours, then the user's
};

}  // namespace gpulab
