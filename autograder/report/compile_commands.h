#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpulab {

struct CompileCommand {
  std::filesystem::path file;
  std::vector<std::string> arguments;
};

// A compilation database, as editors read it.
std::string compileCommandsJson(const std::vector<CompileCommand>& commands);

}  // namespace gpulab
