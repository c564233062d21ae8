#pragma once

// Threads and memory in the student's terms.

#include <cstdint>
#include <string>

#include "emulator/engine/memory/site.h"

namespace gpulab::engine {

struct Device;
struct Grid;

std::string describeThread(const Grid& grid, ThreadId thread);  // "thread (3,0,0)"
std::string describeBlock(const Grid& grid, ThreadId thread);   // "block (1,0,0)"
std::string describeLane(const Warp& warp, unsigned lane);      // as describeThread

std::string_view verbFor(AccessKind kind);        // "reads"
std::string_view participleFor(AccessKind kind);  // "read"

class ArrayName {
 public:
  // As the running kernel knows it, for an access by `site`.
  ArrayName(const Grid& grid, const Region& region, const Site& site);
  // As the host knows it.
  ArrayName(const Device& device, const Region& region);

  std::int64_t indexAt(std::int64_t offset) const;  // in bytes, if the elements' size is unknown
  std::string whole() const;                        // "`tile`", "argument 2"
  std::string element(std::int64_t offset) const;   // "`tile[3][4]`", "element 7 of argument 2"
  std::string extent() const;                       // "256 elements"

 private:
  ArrayInfo info_;
  std::string description_;       // if it has no name
  std::int64_t indexOrigin_ = 0;  // the offset at which the kernel's pointer points
};

}  // namespace gpulab::engine
