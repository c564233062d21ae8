#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gpulab {

// Each throws std::system_error, which names the file.
std::string readFile(const std::filesystem::path& file);
// Creates the folder if need be. Readers see the old content or the new, never a part.
void writeFile(const std::filesystem::path& file, std::string_view content);
// Likewise, for content that is too large to hold.
void writeFile(const std::filesystem::path& file, const std::function<void(std::FILE*)>& write);

// Whether `inner` is `outer` or lies in it, going by their names alone.
bool isWithin(const std::filesystem::path& inner, const std::filesystem::path& outer);

// A new, private folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  // In `parent`, or in the system's temporary folder if that is empty.
  explicit TemporaryFolder(const std::filesystem::path& parent = {});
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Holds an exclusive lock on `file` against other threads and processes. A kill releases it.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace gpulab
