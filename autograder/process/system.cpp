#include "autograder/process/system.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

namespace gpulab::process {
namespace {

struct IdRange {
  uid_t first;
  uid_t count;
};

// One id for each possible process number, unless a user namespace leaves only 16 bits of them.
IdRange sandboxIds() {
  constexpr IdRange kOfAllIds{0x70000000, 1 << 22};
  constexpr IdRange kOfSixteenBits{61184, 4096};
  static const std::string map = kernelFile("/proc/self/uid_map");
  return map.empty() || map.contains("4294967295") ? kOfAllIds : kOfSixteenBits;
}

}  // namespace

std::string kernelFile(const std::filesystem::path& path) {
  const OwnedDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> piece;
  for (ssize_t size; (size = ::read(file.number(), piece.data(), piece.size())) > 0;)
    text.append(piece.data(), size);
  return text;
}

std::uint64_t numberAfter(std::string_view text, std::string_view name) {
  const std::size_t at = text.find(name);
  if (at == std::string_view::npos) return 0;
  return std::strtoull(std::string(text.substr(at + name.size(), 32)).c_str(), nullptr, 10);
}

bool isStillAt(const OwnedDescriptor& file, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.number(), &opened) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

uid_t sandboxId(pid_t process) { return sandboxIds().first + process % sandboxIds().count; }

bool isSandboxId(uid_t id) { return id - sandboxIds().first < sandboxIds().count; }

}  // namespace gpulab::process
