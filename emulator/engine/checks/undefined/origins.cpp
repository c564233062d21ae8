#include "emulator/engine/checks/undefined/origins.h"

#include <array>

#include "emulator/engine/checks/naming.h"
#include "emulator/engine/execute/grid.h"
#include "emulator/engine/memory/request.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

constexpr std::size_t kMaxOrigins = 1 << 15;  // UndefinedNote holds 15 bits

// By Use.
constexpr auto kConsequences =
    std::to_array<std::string_view>({"decides a branch", "becomes part of an address",
                                     "goes into an atomic", "is printed", "reaches the host"});

std::string_view hintFor(const Request& request) {
  if (request.region->space == ptx::Space::shared) {
    return "shared memory starts with arbitrary values: write every element that will be read, "
           "also in threads past the end of the data";
  }
  if (request.region->space == ptx::Space::local) {
    return "each thread has its own copy of a local array: give it its values before reading it, "
           "or declare it `__shared__` if other threads are meant to fill it";
  }
  if (request.site.kind == AccessKind::atomic)
    return "`cudaMalloc` does not zero memory: clear all of an accumulator first, with a "
           "`cudaMemset` whose size is in bytes";
  return "`cudaMalloc` does not zero memory: check that a copy, `cudaMemset` or kernel fills all "
         "that is read, and that its size is in bytes";
}

}  // namespace

template <class Describe>
OriginId UndefinedOrigins::intern(const void* source, const Place* place, Describe describe) {
  if (const auto known = index_.find({source, place}); known != index_.end()) return known->second;
  if (origins_.size() < kMaxOrigins) {
    origins_.push_back(describe());
    origins_.back().place = place;
  }
  return index_[{source, place}] = origins_.size() - 1;
}

OriginId UndefinedOrigins::ofLoad(const Request& request, unsigned lane, std::uint64_t offset) {
  return intern(request.use, request.use->place, [&] {
    const Grid& grid = *request.warp.grid;
    const std::string thread = describeLane(request.warp, lane);
    const auto ownOffset = static_cast<std::int64_t>(offset - lane * request.region->laneStride);
    const std::string element = ArrayName(grid, *request.region, request.site).element(ownOffset);
    return Origin{
        {.kind = Finding::Kind::uninitialized,
         .message = formatted("{} is used before it is written in `{}`", element, grid.kernel.name),
         .detail = formatted("In {}, {} {} {}, which nothing has written.",
                             describeBlock(grid, request.warp.firstThread), thread,
                             verbFor(request.site.kind), element),
         .hint = std::string(hintFor(request)),
         .locations = {request.use->place->labelled("read by " + thread)}},
        nullptr,
        request.use};
  });
}

OriginId UndefinedOrigins::ofShuffle(const Step& step, const Place* place, const Warp& warp,
                                     unsigned lane, unsigned source) {
  return intern(step.detail, place, [&] {
    const Grid& grid = *warp.grid;
    const std::string_view absence =
        (warp.live >> source & 1) != 0 ? "the mask leaves out" : "has exited or was never launched";
    return Origin{
        {.kind = Finding::Kind::barrier,
         .message =
             formatted("a shuffle reads a lane that takes no part in it in `{}`", grid.kernel.name),
         .detail = formatted("In {}, {} reads lane {}, which {}, and so gets an arbitrary value.",
                             describeBlock(grid, warp.firstThread), describeLane(warp, lane),
                             source, absence),
         .hint = "let the whole warp shuffle, with a neutral value such as 0 in lanes that have no "
                 "data",
         .locations = {place->labelled(formatted("lane {} reads lane {}", lane, source))}}};
  });
}

OriginId UndefinedOrigins::ofVariable(const UnassignedRegister& unassigned) {
  return intern(&unassigned, unassigned.firstUse, [&] {
    return Origin{
        {.kind = Finding::Kind::uninitialized,
         .message = "a variable is used before it is given a value",
         .detail = "Some thread reaches this line without having assigned a variable that it uses.",
         .hint =
             "initialise the variable where it is declared, so that every path gives it a value",
         .locations = {unassigned.firstUse->labelled("used here")}}};
  });
}

void UndefinedOrigins::report(Device& device, const UndefinedUse& use, const Grid* grid) const {
  const Origin& origin = origins_[use.origin];
  // A read that races with the write is that race's symptom.
  if (origin.load != nullptr && origin.load->raced) return;
  if (!device.isFirst(origin.finding.kind, origin.place)) return;

  Finding finding = origin.finding;
  const std::string_view consequence = kConsequences[std::to_underlying(use.use)];
  finding.detail += formatted(" The value {}.", consequence);
  const Location& start = origin.place->location;
  if (use.location.line != start.line || use.location.file != start.file) {
    finding.locations.push_back(use.location);
    finding.locations.back().label = formatted("the value {}", consequence);
  }
  if (origin.place->inLibrary) std::ranges::reverse(finding.locations);
  if (grid != nullptr) return grid->report(std::move(finding), origin.place);
  std::erase_if(finding.locations, [](const Location& location) { return location.line == 0; });
  device.findings.add(std::move(finding));
}

}  // namespace gpulab::engine
