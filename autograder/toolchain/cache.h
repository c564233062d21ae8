#pragma once

// What is slow to work out, kept between runs in cacheFolder(). Keeping it is a favour, so nothing
// here throws, and a damaged entry is no entry.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpulab {

class CacheEntry {
 public:
  // A `name`, such as "results/mse", holds one value. `key` is all that the value depends on.
  CacheEntry(const std::string& name, std::string key);

  std::optional<std::string> recall() const;
  void remember(std::string_view value) const;

 private:
  std::filesystem::path file_;
  std::string key_;
};

// Changes whenever the file does, and is known without reading it.
std::string stampOf(const std::filesystem::path& file);

}  // namespace gpulab
