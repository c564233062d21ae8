#include "emulator/device/server/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "emulator/device/wire.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::device {

using engine::Allocation;

namespace {

bool holds(const Allocation& allocation, Address address, std::uint64_t size) {
  const std::uint64_t offset = address - allocation.address;
  return offset <= allocation.size && size <= allocation.size - offset;
}

struct Leak {
  Location location;
  const Allocation* first = nullptr;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

Finding findingFor(const Leak& leak) {
  const bool pinned = leak.first->kind == MemoryKind::pinned;
  return {
      .kind = Finding::Kind::leak,
      .severity = Finding::Severity::warning,
      .message = formatted("{} memory allocated here is never freed", pinned ? "pinned" : "device"),
      .detail = formatted("This line leaks {} in {}.", counted(leak.bytes, "byte"),
                          counted(leak.count, "allocation")),
      .hint = formatted("call `{}` once the memory is no longer needed",
                        pinned ? "cudaFreeHost" : "cudaFree"),
      .locations = {leak.location}};
}

}  // namespace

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

void SharedFile::unmap(std::uint64_t offset, bool discard) {
  const std::span<std::byte> pages = mappings_.extract(offset).mapped();
  if (discard) madvise(pages.data(), pages.size(), MADV_REMOVE);
  munmap(pages.data(), pages.size());
}

const Allocation* Memory::lend(const control::Lend& request) {
  const Allocation* buffer = machine_.allocate({.size = request.size,
                                                .name = request.name,
                                                .elementSize = request.elementSize,
                                                .readOnly = request.readOnly});
  if (buffer == nullptr) return nullptr;
  origins_[buffer] = {lent_.size()};
  lent_.push_back(buffer);
  lentBytesToHost_.push_back(0);
  return buffer;
}

const Allocation& Memory::lent(Address address) const {
  const auto found = std::ranges::find_if(
      lent_, [&](const Allocation* buffer) { return holds(*buffer, address, 0); });
  if (found == lent_.end()) throw ProtocolError("an unknown buffer");
  return **found;
}

bool Memory::canRegister(Address address, std::uint64_t size) const {
  if (address >= kStagingOffset || size > kStagingOffset - address) return false;
  if (address < engine::kDeviceEnd && address + size > engine::kDeviceBegin) return false;
  const auto next = owned_.lower_bound(address + size);
  if (next == owned_.begin()) return true;
  const Allocation& previous = *std::prev(next)->second;
  return previous.address + previous.size <= address;
}

const Allocation* Memory::allocate(const Allocate& request) {
  const bool registers = request.address != 0;
  if (request.size == 0 ||
      (request.kind != MemoryKind::device && !isSharedWithHost(request.kind)) ||
      (registers && request.kind != MemoryKind::pinned)) {
    throw ProtocolError("a malformed allocation");
  }
  if (registers && !canRegister(request.address, request.size)) return nullptr;
  const Allocation wanted{.kind = request.kind,
                          .size = request.size,
                          .allocatedAt = request.site,
                          .address = request.address};
  const Allocation* allocation =
      isSharedWithHost(request.kind) ? allocateShared(wanted) : machine_.allocate(wanted);
  if (allocation == nullptr) return nullptr;
  // Registered memory is the host's to free.
  if (registers || request.belongsToGraph) neverLeaked_.insert(allocation);
  return owned_[allocation->address] = allocation;
}

// The machine needs the bytes before it chooses the address that says which pages they are.
const Allocation* Memory::allocateShared(Allocation wanted) {
  wanted.bytes = shared_.map(wanted.address, wanted.size);
  if (wanted.bytes == nullptr) return nullptr;
  const Allocation* allocation = machine_.allocate(wanted);
  if (allocation == nullptr) {
    shared_.unmap(wanted.address, false);
    return nullptr;
  }
  if (allocation->address != wanted.address) shared_.repoint(wanted.address, allocation->address);
  filledByHost_.insert(allocation);
  return allocation;
}

const Allocation& Memory::owned(Address address) const {
  const auto found = owned_.find(address);
  if (found == owned_.end()) throw ProtocolError("a free of memory that the program does not own");
  return *found->second;
}

const Allocation& Memory::holding(const Region& region, const Extent& extent) const {
  const Allocation* allocation = machine_.find(region.address);
  const auto span = spanOf(region, extent);
  if (allocation == nullptr || !span || !holds(*allocation, region.address, *span)) {
    throw ProtocolError("a range outside its allocation");
  }
  return *allocation;
}

void Memory::release(const Allocation& allocation, SiteId site, bool leaked) {
  if (leaked) freedByReset_.push_back(&allocation);
  owned_.erase(allocation.address);
  machine_.release(allocation, site);
  if (isSharedWithHost(allocation.kind)) {
    shared_.unmap(allocation.address, isDeviceAddress(allocation.address));
  }
}

void Memory::noteCopy(const Allocation* to, const Allocation* from, std::uint64_t bytes) {
  if (to != nullptr && (from == nullptr || filledByHost_.contains(from))) filledByHost_.insert(to);
  const auto found = origins_.find(from);
  if (found == origins_.end() || to == from) return;
  const std::set<std::size_t>& origins = found->second;
  if (to != nullptr) origins_[to].insert(origins.begin(), origins.end());
  if ((to == nullptr || isSharedWithHost(to->kind)) && !from->writtenByKernel) {
    for (const std::size_t buffer : origins) lentBytesToHost_[buffer] += bytes;
  }
}

void Memory::addUses(Report& report) const {
  for (std::size_t buffer = 0; buffer < lent_.size(); ++buffer) {
    report.buffers.push_back(
        {.name = lent_[buffer]->name, .bytesToHost = lentBytesToHost_[buffer]});
  }
  for (const auto& [allocation, origins] : origins_) {
    if (!allocation->readByKernel) continue;
    for (const std::size_t buffer : origins) report.buffers[buffer].readByKernel = true;
  }
  report.kernelReadHostData = std::ranges::any_of(filledByHost_, &Allocation::readByKernel);
}

void Memory::addLeaks(Report& report, SourceMap& sources) const {
  std::map<std::pair<std::string, unsigned>, Leak> leaks;
  const auto add = [&](const Allocation* allocation) {
    if (neverLeaked_.contains(allocation)) return;
    const Location location = sources.locate(allocation->allocatedAt, "allocated here");
    Leak& leak =
        leaks.try_emplace({location.file, location.line}, location, allocation).first->second;
    ++leak.count;
    leak.bytes += allocation->size;
    report.leakedBytes += allocation->size;
  };
  std::ranges::for_each(freedByReset_, add);
  std::ranges::for_each(owned_ | std::views::values, add);
  for (const Leak& leak : leaks | std::views::values | std::views::take(FindingLog::kCapacity)) {
    report.findings.push_back(findingFor(leak));
  }
}

AllocationInfo infoOf(const Allocation* allocation) {
  if (allocation == nullptr) return {};
  return {.address = allocation->address,
          .size = allocation->size,
          .kind = allocation->kind,
          .freed = allocation->freed,
          .name = allocation->name,
          .allocatedAt = static_cast<SiteId>(allocation->allocatedAt),
          .freedAt = static_cast<SiteId>(allocation->freedAt)};
}

}  // namespace gpulab::device
