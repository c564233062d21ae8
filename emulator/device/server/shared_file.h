#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

namespace gpulab::device {

// The device's view of the file that it shares with the runner. A mapping goes by its offset.
class SharedFile {
 public:
  explicit SharedFile(int file) : file_(file) {}
  SharedFile(const SharedFile&) = delete;
  ~SharedFile();

  std::byte* map(std::uint64_t offset, std::uint64_t size);     // null if that fails
  void repoint(std::uint64_t offset, std::uint64_t newOffset);  // the same addresses, other pages
  void discard(std::uint64_t offset);                           // gives its pages back
  void unmap(std::uint64_t offset);

 private:
  int file_;
  std::map<std::uint64_t, std::span<std::byte>> mappings_;
};

}  // namespace gpulab::device
