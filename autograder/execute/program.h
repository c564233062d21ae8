#pragma once

// Builds any CUDA program and runs it on the emulator, as its user and in the current folder.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "autograder/process/process.h"
#include "autograder/process/scratch.h"
#include "autograder/toolchain/compiler.h"
#include "emulator/device/client.h"

namespace gpulab {

struct ProgramSettings {
  std::vector<std::string> compileFlags;
  std::vector<std::string> linkFlags;
  bool checks = true;  // for races, uninitialised data and leaks
  bool debug = false;  // all of it runs from -G PTX
};

struct ProgramRun {
  Outcome outcome;
  device::Report report;  // its locations name the files as the user does
};

class Program {
 public:
  Program(const std::vector<std::string>& files, ProgramSettings settings);

  BuildStep build();
  // Its streams are ours.
  ProgramRun run(const std::vector<std::string>& arguments);
  // Runs it again from -G PTX, where that is worth it, and adds what only that shows. Returns false
  // if that was worth it but could not be done.
  bool rehearse(const std::vector<std::string>& arguments, ProgramRun& run);

 private:
  struct Unit {
    std::string name;  // the user's
    std::string text;
    std::filesystem::path copy;  // under a name that is safe to give nvcc
    std::string object;
    std::optional<std::string> debugPtx;

    bool isCuda() const { return copy.extension() == ".cu"; }
    std::filesystem::path objectFile() const;
  };

  void addUnit(const std::string& file);
  bool wantsRehearsal() const { return settings_.checks && !settings_.debug; }
  BuildStep compileUnits();
  bool needsDeviceLinking(const BuildStep& compiling) const;
  BuildStep link();
  std::optional<std::vector<std::string>> debugPtx();
  Command command(const std::vector<std::string>& arguments) const;
  std::string withUsersNames(std::string text) const;
  void useUsersNames(device::Report& report) const;

  ProgramSettings settings_;
  ScratchFolder scratch_;
  Compiler compiler_;
  std::vector<Unit> units_;
  std::vector<std::pair<std::string, std::string>> aliases_;  // ours, then the user's
};

}  // namespace gpulab
