#include "autograder/process/system.h"

#include <fcntl.h>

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
  static const std::string map = kernelFile("/proc/self/uid_map");
  if (map.empty() || map.contains("4294967295")) return {0x70000000, 1 << 22};
  return {kSandboxGroup + 1, 4096};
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

uid_t sandboxId(pid_t process) { return sandboxIds().first + process % sandboxIds().count; }

bool isSandboxId(uid_t id) { return id - sandboxIds().first < sandboxIds().count; }

}  // namespace gpulab::process
