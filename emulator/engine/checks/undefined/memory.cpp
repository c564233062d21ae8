#include "emulator/engine/checks/undefined/memory.h"

#include <bit>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/checks/undefined/flow.h"
#include "emulator/engine/execute/grid.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

// The lanes that touch an undefined byte.
LaneMask undefinedLanes(const Request& request) {
  const Definedness& definedness = request.region->definedness;
  const Shape& shape = *request.shape;
  if (definedness.complete()) return 0;
  constexpr std::int32_t kWorthScanning = 1024;
  if (request.region->laneStride == 0 && shape.end - shape.begin <= kWorthScanning) {
    const std::uint64_t end = request.origin + shape.end;
    if (definedness.firstUndefined(request.origin + shape.begin, end) == end) return 0;
  }
  LaneMask lanes = 0;
  for (const unsigned lane : EachLane(shape.lanes)) {
    lanes |= LaneMask{definedness.undefinedIn(request.offsetOf(lane), shape.size) != 0} << lane;
  }
  return lanes;
}

// The undefined bits of an element, as its register holds it.
std::uint64_t undefinedBits(const Definedness& definedness, std::uint64_t offset, ptx::Type type) {
  std::uint64_t bits = 0;
  for (const unsigned byte : EachLane(definedness.undefinedIn(offset, ptx::sizeOf(type)))) {
    bits |= (0xFFULL ^ definedness.noteAt(offset + byte).definedBits) << 8 * byte;
  }
  const unsigned width = 8 * ptx::sizeOf(type);
  const bool signUndefined = ptx::isSigned(type) && (bits >> (width - 1) & 1) != 0;
  return signUndefined ? bits | ~lowBits(width) : bits;
}

void taintElement(const Request& request, unsigned element, LaneMask lanes) {
  const Definedness& definedness = request.region->definedness;
  const unsigned size = ptx::sizeOf(request.site.type);
  const Register bits =
      request.frame.undefined.bits(request.values[element], widthOf(request.site.type));
  Taint taint;
  for (const unsigned lane : EachLane(lanes)) {
    const std::uint64_t offset = request.offsetOf(lane) + element * size;
    const std::uint64_t bytes = definedness.undefinedIn(offset, size);
    if (bytes == 0) continue;
    const std::uint64_t first = offset + std::countr_zero(bytes);
    const UndefinedNote note = definedness.noteAt(first);
    if (taint.lanes == 0) {
      taint.origin = note.origin != 0
                         ? note.origin
                         : request.warp.grid->device.origins.ofLoad(request, lane, first);
    }
    taint.lanes |= 1U << lane;
    taint.computed |= LaneMask{note.computed} << lane;
    bits.write(lane, undefinedBits(definedness, offset, request.site.type));
  }
  request.frame.undefined.mark(bits.slot, taint);
}

[[gnu::noinline]] void storeTaint(const Request& request, unsigned element, Taint taint) {
  Definedness& definedness = request.region->definedness;
  const unsigned size = ptx::sizeOf(request.site.type);
  const Register bits =
      request.frame.undefined.bits(request.values[element], widthOf(request.site.type));
  for (const unsigned lane : EachLane(taint.lanes)) {
    UndefinedNote note{taint.origin, static_cast<OriginId>(taint.computed >> lane & 1)};
    for (unsigned byte = 0; byte < size; ++byte) {
      note.definedBits = ~(bits.read(lane) >> 8 * byte);
      if (note.definedBits == 0xFF) continue;
      definedness.undefine(request.offsetOf(lane) + element * size + byte, note);
      // The host can read pinned and managed memory at any time.
      if (!definedness.tracked() && note.computed != 0) {
        return noteUndefinedUse(request.frame, taint.origin, Use::host, request.site.place);
      }
    }
  }
}

// Whether the gaps could be the padding in an array of structs that were filled field by field.
bool looksLikePadding(const std::vector<ByteRange>& gaps, ByteRange range) {
  constexpr std::uint64_t kLargestStruct = 64;
  std::uint64_t unwritten = 0;
  for (const auto [begin, end] : gaps) {
    if (end - begin >= 16 || (end - range.begin) % std::bit_ceil(end - begin + 1) != 0)
      return false;
    unwritten += end - begin;
  }
  const std::uint64_t size = range.end - range.begin;
  for (std::uint64_t period = 2; period <= kLargestStruct && unwritten * 2 < size; period += 2) {
    if (size % period != 0 || gaps.size() % (size / period) != 0) continue;
    const std::size_t perStruct = gaps.size() / (size / period);
    bool repeats = gaps.front().begin != range.begin;
    for (std::size_t i = perStruct; i < gaps.size() && repeats; ++i) {
      repeats = gaps[i].begin == gaps[i - perStruct].begin + period &&
                gaps[i].end == gaps[i - perStruct].end + period;
    }
    if (repeats) return true;
  }
  return false;
}

void reportUnwritten(const Device& device, const Region& region, const std::vector<ByteRange>& gaps,
                     ByteRange range, HostSite site) {
  std::uint64_t unwritten = 0;
  for (const auto [begin, end] : gaps) unwritten += end - begin;
  const ArrayName array(device, region);
  const bool everything = unwritten == range.end - range.begin;
  const bool onlyTail = gaps.size() == 1 && gaps.front().end == range.end;
  Finding finding{
      .kind = Finding::Kind::uninitialized,
      .message = formatted("{} reaches the host but was never written",
                           everything ? array.whole() : "part of " + array.whole()),
      .detail = formatted("Nothing has written {} of these {} bytes, starting at {}.", unwritten,
                          range.end - range.begin,
                          array.element(static_cast<std::int64_t>(gaps.front().begin))),
      .hint = everything ? "check that the kernel was launched, and that it writes to this buffer"
              : onlyTail ? "round the number of blocks up, `(n + block - 1) / block`, so that the "
                           "last elements get a thread"
                         : "check that some thread writes each element, also at the edges"};
  const Location location = device.locate(site, "copied here");
  if (location.line != 0) finding.locations = {location};
  device.findings.add(std::move(finding));
}

}  // namespace

void defineBytes(const Request& request) {
  Definedness& definedness = request.region->definedness;
  const Shape& shape = *request.shape;
  if (definedness.complete()) return;
  const auto defineFrom = [&](unsigned lane, std::uint64_t bytes) {
    definedness.define(request.offsetOf(lane), request.offsetOf(lane) + bytes);
  };
  const bool oneCopy = request.region->laneStride == 0;
  if (oneCopy && shape.dense) {
    defineFrom(shape.firstLane, shape.end);
  } else if (oneCopy && shape.form == Shape::Form::consecutiveHalves) {
    for (const unsigned lane : {0U, kHalfWarp}) defineFrom(lane, kHalfWarp * shape.size);
  } else {
    for (const unsigned lane : EachLane(shape.lanes))
      definedness.defineElement(request.offsetOf(lane), shape.size);
  }
}

void trackLoadSlowly(const Request& request) {
  const LaneMask lanes = undefinedLanes(request);
  for (unsigned element = 0; element < request.site.count; ++element) {
    request.frame.undefined.define(request.values[element], request.shape->lanes);
    if (lanes != 0) taintElement(request, element, lanes);
  }
}

[[gnu::flatten]] void trackStoreSlowly(const Request& request) {
  defineBytes(request);
  for (unsigned element = 0; request.frame.undefined.any() && element < request.site.count;
       ++element) {
    const Taint taint = request.frame.undefined.at(request.values[element], request.shape->lanes);
    if (taint.lanes != 0) storeTaint(request, element, taint);
  }
}

void requireDefinedBytes(const Request& request, Use use) {
  const LaneMask lanes = undefinedLanes(request);
  if (lanes == 0) return;
  const unsigned lane = std::countr_zero(lanes);
  const Definedness& definedness = request.region->definedness;
  const std::uint64_t offset = definedness.firstUndefined(
      request.offsetOf(lane), request.offsetOf(lane) + request.site.size);
  OriginId origin = definedness.noteAt(offset).origin;
  if (origin == 0) origin = request.warp.grid->device.origins.ofLoad(request, lane, offset);
  noteUndefinedUse(request.frame, origin, use, request.site.place);
  defineBytes(request);
}

std::vector<ByteRange> unwrittenRangesOf(const Region& region, ByteRange range) {
  const Definedness& definedness = region.definedness;
  std::vector<ByteRange> gaps;
  for (std::uint64_t at = definedness.firstUndefined(range.begin, range.end); at < range.end;
       at = definedness.firstUndefined(at + 1, range.end)) {
    if (definedness.noteAt(at).origin != 0) continue;
    if (gaps.empty() || gaps.back().end != at) gaps.push_back({at, at});
    ++gaps.back().end;
  }
  return gaps;
}

void checkDefinedForHost(Device& device, const Region& region, ByteRange range, HostSite site,
                         bool strict) {
  const Definedness& definedness = region.definedness;
  for (std::uint64_t at = definedness.firstUndefined(range.begin, range.end); at < range.end;
       at = definedness.firstUndefined(at + 1, range.end)) {
    const UndefinedNote note = definedness.noteAt(at);
    if (note.origin == 0 || (note.computed == 0 && !strict) || !device.origins.claim(note.origin))
      continue;
    device.origins.report(device, {note.origin, Use::host, device.locate(site, "")}, nullptr);
  }
  const std::vector<ByteRange> gaps = unwrittenRangesOf(region, range);
  if (!gaps.empty() && (strict || !looksLikePadding(gaps, range)))
    reportUnwritten(device, region, gaps, range, site);
}

}  // namespace gpulab::engine
