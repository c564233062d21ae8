#include "emulator/engine/checks/bounds.h"

#include <optional>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/address_space.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

using Kind = Finding::Kind;
using ptx::Space;

constexpr std::int64_t kNearMiss = 2 << 20;
constexpr Address kNullPage = 1 << 22;
// A loop that has run off its array would otherwise go on for as long as the limits allow.
constexpr std::uint64_t kMaxInvalidAccesses = 1'000'000;

enum class Cause : std::uint8_t {
  nullPointer,
  hostPointer,
  wildPointer,
  freed,
  outside,
  misaligned,
  readOnly
};

Cause causeOf(const Request& request, Address address, Resolved at) {
  const Site& site = request.site;
  if (at.region == nullptr) {
    if (site.space == Space::shared || site.space == Space::local) return Cause::wildPointer;
    if (address + kNullPage < 2 * kNullPage) return Cause::nullPointer;
    const bool hostCouldOwnIt = address < Address{1} << 48 &&
                                (address < kSharedWindow - kWindowSize || address >= kDeviceEnd);
    return hostCouldOwnIt ? Cause::hostPointer : Cause::wildPointer;
  }
  if (at.region->allocation != nullptr && at.region->allocation->freed) return Cause::freed;
  const bool inside =
      at.offset >= 0 && static_cast<std::uint64_t>(at.offset) + site.size <= at.region->readable;
  if (address % site.size != 0 && at.offset >= 0 &&
      static_cast<std::uint64_t>(at.offset) < at.region->readable)
    return Cause::misaligned;
  return inside ? Cause::readOnly : Cause::outside;
}

Kind kindOf(Cause cause) {
  if (cause == Cause::hostPointer) return Kind::hostPointer;
  if (cause == Cause::freed) return Kind::useAfterFree;
  return cause == Cause::misaligned ? Kind::misaligned : Kind::outOfBounds;
}

Fault faultOf(Cause cause, Resolved at) {
  if (cause == Cause::misaligned) return Fault::misalignedAddress;
  if (at.region == nullptr) return Fault::illegalAddress;
  const bool far = at.offset < -kNearMiss ||
                   at.offset > static_cast<std::int64_t>(at.region->info->size) + kNearMiss;
  return far ? Fault::illegalAddress : Fault::none;
}

std::string hintForOverrun(const Grid& grid, const Region& region, std::int64_t index) {
  const std::int64_t unwrapped = index - (std::int64_t{1} << 32);
  if (unwrapped < 0 && unwrapped >= -kNearMiss) {
    return formatted(
        "this index is {} in unsigned arithmetic, which `threadIdx` and `blockIdx` use: check it "
        "for the first thread and the first block",
        unwrapped);
  }
  if (region.info == &grid.kernel.dynamicShared) {
    return "the third launch parameter is the size of dynamic shared memory, in bytes";
  }
  if (index < 0) return "check the index for the first thread, and for overflow in its arithmetic";
  if (region.space == Space::global) {
    return "the grid may have more threads than there are elements: compare the index with the "
           "length, and check that the size allocated is in bytes";
  }
  return "work out the largest index by hand, and compare it with the array's declared size";
}

void explainPointer(Finding& finding, Cause cause, std::string_view access, Address address) {
  if (cause == Cause::hostPointer) {
    finding.message = "a host pointer is used";
    finding.detail +=
        formatted(" address {:#x}, which is host memory. A GPU cannot reach it.", address);
    finding.hint =
        "allocate with `cudaMalloc`, copy with `cudaMemcpy`, and pass that pointer to the kernel";
  } else if (cause == Cause::nullPointer) {
    finding.message = formatted("{} through a null pointer", access);
    finding.detail += formatted(" address {:#x}.", address);
    finding.hint = "check that the allocation was made, succeeded, and was stored in this pointer";
  } else {
    finding.message = formatted("{} through an invalid pointer", access);
    finding.detail += formatted(" address {:#x}, which is near no array.", address);
    finding.hint =
        "check the index for overflow, and that the array it points to is still in scope";
  }
}

void explainArray(Finding& finding, Cause cause, std::string_view access, const Request& request,
                  Resolved at) {
  const Grid& grid = *request.warp.grid;
  const ArrayName array(grid, *at.region, request.site);
  // A vector may begin inside the array and end outside.
  const auto size = static_cast<std::int64_t>(at.region->info->size);
  const bool straddles = cause == Cause::outside && at.offset >= 0 && at.offset < size;
  const std::string element = array.element(straddles ? size : at.offset);
  finding.detail += " " + element;
  if (cause == Cause::freed) {
    finding.message = formatted("{} of {} after it was freed", access, array.whole());
    finding.detail += ", but that memory has been freed.";
    finding.hint = "free a buffer only after the last launch that uses it";
    finding.locations.push_back(grid.device.locate(at.region->allocation->freedAt, "freed here"));
  } else if (cause == Cause::misaligned) {
    finding.message = formatted("misaligned {} of {}", access, element);
    finding.detail +=
        formatted(" in one access of {0} bytes, at byte {1}, which is not a multiple of {0}.",
                  request.site.size, at.offset);
    finding.hint =
        "cast a pointer to a wider type only where its address is a multiple of that type's size";
  } else if (cause == Cause::readOnly) {
    finding.message = formatted("{} of the read-only {}", access, element);
    finding.detail += ", which must stay unchanged.";
    finding.hint =
        "write results to an output or to scratch memory, never through a `const` pointer";
  } else {
    finding.message = formatted("out-of-bounds {} of {}", access, element);
    finding.detail += at.offset < 0
                          ? formatted(", before the start of {}.", array.whole())
                          : formatted(", but {} has only {}.", array.whole(), array.extent());
    finding.hint = hintForOverrun(grid, *at.region, array.indexAt(at.offset));
  }
}

}  // namespace

void reportInvalidAccess(const Request& request, unsigned lane, Resolved at) {
  Grid& grid = *request.warp.grid;
  const Address address = request.addressOf(lane);
  const Cause cause = causeOf(request, address, at);
  const Place* place = request.use->place;
  // An array that is too small is one mistake, however many lines reach its missing element.
  if (grid.device.isFirst(kindOf(cause), place) &&
      (cause != Cause::outside || grid.overruns.emplace(at.region->info, at.offset).second)) {
    const AccessKind kind = request.site.kind;
    const std::string thread = describeLane(request.warp, lane);
    Finding finding{
        .kind = kindOf(cause),
        .detail = formatted("In {}, {} {}", describeBlock(grid, request.warp.firstThread), thread,
                            verbFor(kind)),
        .locations = {place->labelled(formatted("{} by {}", participleFor(kind), thread))}};
    const std::string_view access = kind == AccessKind::read ? "read" : "write";
    if (at.region == nullptr) {
      explainPointer(finding, cause, access, address);
      if (cause == Cause::hostPointer)
        finding.locations.push_back(grid.device.locate(grid.launch.site, "launched here"));
    } else {
      explainArray(finding, cause, access, request, at);
    }
    finding.message += formatted(" in `{}`", grid.kernel.name);
    grid.report(std::move(finding), place);
  }
  const Fault fault =
      ++grid.invalidRequests > kMaxInvalidAccesses ? Fault::illegalAddress : faultOf(cause, at);
  if (fault != Fault::none) throw LaunchAborted{fault};
}

}  // namespace gpulab::engine
