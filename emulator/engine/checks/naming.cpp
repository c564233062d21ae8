#include "emulator/engine/checks/naming.h"

#include <cstring>
#include <filesystem>
#include <optional>

#include "emulator/engine/execute/grid.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

std::string describe(std::string_view what, Dim3 index) {
  return formatted("{} ({},{},{})", what, index.x, index.y, index.z);
}

std::string describeUnnamed(const Device& device, const Region& region) {
  if (region.allocation == nullptr)
    return region.space == ptx::Space::local ? "a local array" : "dynamic shared memory";
  if (region.allocation->kind == Allocation::Kind::heap) return "a block from `malloc`";
  const Location made = device.locate(region.allocation->allocatedAt, "");
  if (made.line == 0) return "a device buffer";
  return formatted("the buffer allocated at {}:{}",
                   std::filesystem::path(made.file).filename().string(), made.line);
}

struct Argument {
  std::size_t index;
  std::int64_t offset;
};

// The kernel's pointer argument that is nearest to the start of the region.
std::optional<Argument> argumentFor(const Grid& grid, const Region& region) {
  std::optional<Argument> best;
  for (std::size_t index = 0; index < grid.kernel.parameters.size(); ++index) {
    const auto [offset, size] = grid.kernel.parameters[index];
    Address pointer = 0;
    if (size != sizeof pointer) continue;
    std::memcpy(&pointer, grid.kernel.parameterRegion->bytes + offset, sizeof pointer);
    if (grid.device.memory.find(pointer) != &region) continue;
    const auto distance = static_cast<std::int64_t>(pointer - region.address);
    if (!best || std::abs(distance) < std::abs(best->offset)) best = {index, distance};
  }
  return best;
}

std::int64_t divideDown(std::int64_t n, std::int64_t d) { return (n < 0 ? n - d + 1 : n) / d; }

}  // namespace

std::string describeThread(const Grid& grid, ThreadId thread) {
  return describe("thread", grid.threadIndexOf(thread));
}
std::string describeBlock(const Grid& grid, ThreadId thread) {
  return describe("block", grid.blockIndexOf(thread));
}
std::string describeLane(const Warp& warp, unsigned lane) {
  return describeThread(*warp.grid, warp.firstThread + lane);
}

std::string_view verbFor(AccessKind kind) {
  return kind == AccessKind::read    ? "reads"
         : kind == AccessKind::write ? "writes"
                                     : "atomically updates";
}

std::string_view participleFor(AccessKind kind) {
  return kind == AccessKind::read    ? "read"
         : kind == AccessKind::write ? "written"
                                     : "atomically updated";
}

ArrayName::ArrayName(const Device& device, const Region& region) : info_(*region.info) {
  if (info_.name.empty()) description_ = describeUnnamed(device, region);
}

ArrayName::ArrayName(const Grid& grid, const Region& region, const Site& site)
    : ArrayName(grid.device, region) {
  const auto argument =
      region.allocation != nullptr && info_.name.empty() ? argumentFor(grid, region) : std::nullopt;
  if (argument) {
    const LoadedFunction& kernel = grid.kernel.function;
    const auto& declared = kernel.module->syntax.sourceParameters;
    const auto source = declared.find(kernel.index);
    if (source != declared.end() && source->second.size() == grid.kernel.parameters.size()) {
      info_.name = source->second[argument->index].name;
      info_.elementSize = source->second[argument->index].pointeeSize;
    }
    description_ = formatted("argument {}", argument->index + 1);
    indexOrigin_ = argument->offset;
  }
  if (info_.elementSize == 0) info_.elementSize = ptx::sizeOf(site.type);
}

std::int64_t ArrayName::indexAt(std::int64_t offset) const {
  return divideDown(offset - indexOrigin_, std::max(info_.elementSize, 1U));
}

std::string ArrayName::whole() const {
  return info_.name.empty() ? description_ : formatted("`{}`", info_.name);
}

std::string ArrayName::element(std::int64_t offset) const {
  if (info_.elementSize == 0) return formatted("byte {} of {}", offset, whole());
  std::int64_t index = indexAt(offset);
  if (info_.name.empty()) return formatted("element {} of {}", index, whole());
  if (info_.scalar && index == 0) return whole();
  std::string subscripts;
  for (std::size_t axis = info_.extents.size();
       axis > 1 && index >= 0 && info_.extents[axis - 1] != 0; --axis) {
    const auto extent = static_cast<std::int64_t>(info_.extents[axis - 1]);
    subscripts.insert(0, formatted("[{}]", index % extent));
    index /= extent;
  }
  return formatted("`{}[{}]{}`", info_.name, index, subscripts);
}

std::string ArrayName::extent() const {
  const std::int64_t bytes = static_cast<std::int64_t>(info_.size) - indexOrigin_;
  const bool inElements = info_.elementSize != 0 && bytes % info_.elementSize == 0;
  const std::int64_t count = inElements ? bytes / info_.elementSize : bytes;
  return formatted("{} {}{}", count, inElements ? "element" : "byte", count == 1 ? "" : "s");
}

}  // namespace gpulab::engine
