#include "autograder/toolchain/cache.h"

#include <sys/stat.h>

#include "autograder/lab/digest.h"
#include "autograder/toolchain/toolchain.h"
#include "support/files.h"
#include "support/format.h"

namespace gpulab {

CacheEntry::CacheEntry(const std::string& name, std::string key)
    : file_(cacheFolder() / name), key_(std::move(key)) {}

// The first line is the fingerprint of the key and the value together.
std::optional<std::string> CacheEntry::recall() const {
  try {
    std::string value = readFile(file_);
    const std::string seal = value.substr(0, value.find('\n'));
    value.erase(0, seal.size() + 1);
    if (seal == fingerprint({key_, value})) return value;
    return std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

void CacheEntry::remember(std::string_view value) const {
  try {
    writeFile(file_, (fingerprint({key_, value}) + '\n').append(value));
  } catch (const std::system_error&) {
    return;  // The next run works it out again.
  }
}

std::string stampOf(const std::filesystem::path& file) {
  struct stat status{};
  stat(file.c_str(), &status);
  return formatted("{} {} {} {}.{}\n", file.string(), status.st_ino, status.st_size,
                   status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace gpulab
