#include "emulator/device/server/shared_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace gpulab::device {

SharedFile::~SharedFile() {
  for (const auto& [offset, pages] : mappings_) munmap(pages.data(), pages.size());
}

std::byte* SharedFile::map(std::uint64_t offset, std::uint64_t size) {
  const std::uint64_t lead = offset % getpagesize();
  size = std::max<std::uint64_t>(lead + size, 1);
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_,
                     static_cast<off_t>(offset - lead));
  if (pages == MAP_FAILED) return nullptr;
  mappings_[offset] = {static_cast<std::byte*>(pages), size};
  return static_cast<std::byte*>(pages) + lead;
}

void SharedFile::repoint(std::uint64_t offset, std::uint64_t newOffset) {
  const std::span<std::byte> pages = mappings_.extract(offset).mapped();
  mappings_[newOffset] = pages;
  if (mmap(pages.data(), pages.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file_,
           static_cast<off_t>(newOffset)) == MAP_FAILED) {
    throw std::bad_alloc();
  }
}

void SharedFile::discard(std::uint64_t offset) {
  const std::span<std::byte> pages = mappings_.at(offset);
  madvise(pages.data(), pages.size(), MADV_REMOVE);
}

void SharedFile::unmap(std::uint64_t offset) {
  const std::span<std::byte> pages = mappings_.extract(offset).mapped();
  munmap(pages.data(), pages.size());
}

}  // namespace gpulab::device
