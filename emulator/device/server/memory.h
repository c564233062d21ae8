#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/device/control.h"
#include "emulator/device/protocol.h"
#include "emulator/device/server/source_map.h"

namespace gpulab::device {

// The device's view of the file that it shares with the runner.
class SharedFile {
 public:
  explicit SharedFile(int file) : file_(file) {}
  SharedFile(const SharedFile&) = delete;
  ~SharedFile();

  std::byte* map(std::uint64_t offset, std::uint64_t size);     // null if that fails
  void repoint(std::uint64_t offset, std::uint64_t newOffset);  // the same bytes, other pages
  // `discard` gives the pages back, which is the runner's business for registered memory.
  void unmap(std::uint64_t offset, bool discard);

 private:
  int file_;
  std::map<std::uint64_t, std::span<std::byte>> mappings_;
};

// Who owns each allocation, and where the contents of gpulab's buffers have gone.
class Memory {
 public:
  Memory(engine::Machine& machine, SharedFile& shared) : machine_(machine), shared_(shared) {}

  const engine::Allocation* lend(const control::Lend& request);
  const engine::Allocation& lent(Address address) const;        // the buffer that holds `address`
  const engine::Allocation* allocate(const Allocate& request);  // null if memory has run out
  // The runner's own live allocation at `address`. Throws ProtocolError, as does the next.
  const engine::Allocation& owned(Address address) const;
  // The allocation, live or freed, that holds the whole region.
  const engine::Allocation& holding(const Region& region, const Extent& extent) const;
  void release(const engine::Allocation& allocation, SiteId site, bool leaked);

  // A null side is pageable memory.
  void noteCopy(const engine::Allocation* to, const engine::Allocation* from, std::uint64_t bytes);
  void addUses(Report& report) const;
  void addLeaks(Report& report, SourceMap& sources) const;

 private:
  bool canRegister(Address address, std::uint64_t size) const;
  const engine::Allocation* allocateShared(engine::Allocation wanted);

  engine::Machine& machine_;
  SharedFile& shared_;
  std::vector<const engine::Allocation*> lent_;
  std::vector<std::uint64_t> lentBytesToHost_;
  std::map<Address, const engine::Allocation*> owned_;
  std::vector<const engine::Allocation*> freedByReset_;
  std::set<const engine::Allocation*> neverLeaked_;
  // For each allocation, the lent buffers that it is or that were copied into it.
  std::unordered_map<const engine::Allocation*, std::set<std::size_t>> origins_;
  std::set<const engine::Allocation*> filledByHost_;
};

AllocationInfo infoOf(const engine::Allocation* allocation);

}  // namespace gpulab::device
