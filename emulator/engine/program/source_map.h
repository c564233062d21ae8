#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "emulator/ptx/syntax.h"
#include "emulator/results/finding.h"

namespace gpulab::engine {

// A position in the source. There is one object for each, so pointers compare.
struct Place {
  Location location;
  bool inLibrary = true;  // also when there is no line information

  Location labelled(std::string label) const;
};

class SourceMap {
 public:
  explicit SourceMap(std::vector<std::string> libraryFolders);

  // Follows inlining outward to the first position that is the student's own.
  const Place* placeOf(const ptx::Module& module, std::uint32_t position);

 private:
  struct File {
    std::string path;
    bool inLibrary;
  };
  const File& fileNamed(const std::string& path);

  std::vector<std::string> libraryFolders_;
  std::map<std::string, File> files_;
  std::map<std::tuple<const File*, unsigned, unsigned>, Place> places_;
  Place nowhere_;
};

// "sum<float>" for the kernel `void sum<float>(const float*)`.
std::string functionName(const std::string& mangled);
// "tile" for the array `sum(const float*)::tile`.
std::string variableName(const std::string& mangled);

}  // namespace gpulab::engine
