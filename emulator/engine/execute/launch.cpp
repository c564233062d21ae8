#include "emulator/engine/execute/launch.h"

#include <algorithm>
#include <new>

#include "emulator/engine/execute/calls.h"
#include "emulator/engine/execute/grid.h"
#include "support/format.h"

namespace gpulab::engine {
namespace {

void prepareMemory(Device& device, PreparedKernel& kernel, const Launch& launch) {
  std::copy_n(launch.parameters.begin(),
              std::min<std::size_t>(launch.parameters.size(), kernel.parameterBytes),
              kernel.parameterRegion->bytes);
  kernel.dynamicShared.size = launch.dynamicSharedBytes;
  if (!launch.cooperative) return;
  constexpr std::uint64_t kWorkspaceBytes = 8;
  if (device.gridWorkspace == nullptr) {
    device.gridWorkspace = device.memory.allocateInternal("the grid's barrier", kWorkspaceBytes,
                                                          Allocation::Kind::device);
  }
  std::fill_n(device.gridWorkspace->bytes, kWorkspaceBytes, std::byte{0});
}

Fault execute(Grid& grid) {
  try {
    routineOf(grid.device, grid.kernel.function);
    runBlocks(grid);
    return Fault::none;
  } catch (const LaunchAborted& aborted) {
    return aborted.fault;
  } catch (const isa::Unsupported& reason) {
    grid.report({.kind = Finding::Kind::unsupported,
                 .message = formatted("the emulator does not support {}, used in `{}`",
                                      reason.what(), grid.kernel.name),
                 .hint = "run on a GPU"},
                nullptr);
    return Fault::unsupported;
  } catch (const std::bad_alloc&) {
    grid.report({.kind = Finding::Kind::launch,
                 .message = formatted("kernel `{}` runs out of memory", grid.kernel.name),
                 .hint = "use smaller local arrays, or less deep recursion"},
                nullptr);
    return Fault::trap;
  }
}

// Runs count only how often they execute; what each execution costs was known when decoding.
void bookRun(PreparedKernel& kernel, Run& run) {
  using enum Counter;
  const std::uint64_t executions = std::exchange(run.executions, 0);
  const std::uint64_t lanes = std::exchange(run.laneExecutions, 0);
  for (const LineCost& cost : run.costs) {
    const auto work = [&](isa::Work kind) { return lanes * cost.work[std::to_underlying(kind)]; };
    Counters& counters = kernel.lineOf(cost.place).profile.counters;
    counters[warpInstructions] += executions * cost.statements;
    counters[threadInstructions] += lanes * cost.statements;
    counters[branches] += executions * cost.branches;
    counters[barriers] += executions * cost.barriers;
    counters[shuffles] += executions * cost.shuffles;
    counters[integerOperations] += work(isa::Work::integer) + work(isa::Work::integerDivide);
    counters[floatOperations] += work(isa::Work::floating) + work(isa::Work::floatingDivide);
    counters[integerDivides] += work(isa::Work::integerDivide);
    counters[floatDivides] += work(isa::Work::floatingDivide);
    counters[specialFunctions] += work(isa::Work::special);
  }
  if (run.divergences != 0) {
    kernel.lineOf(run.control.info->place).profile.counters[divergentBranches] +=
        std::exchange(run.divergences, 0);
  }
}

void finishProfile(Grid& grid) {
  PreparedKernel& kernel = grid.kernel;
  for (Routine* routine : grid.routines) {
    for (Run& run : routine->runs) {
      if (run.executions != 0) bookRun(kernel, run);
    }
  }
  Counters total;
  for (const auto& [key, line] : kernel.lines) total += line.profile.counters;
  LaunchProfile& profile = grid.result.profile;
  std::ranges::transform(total.values, kernel.countedSoFar.values, profile.counters.values.begin(),
                         std::minus{});
  kernel.countedSoFar = total;
  profile.name = kernel.name;
  profile.grid = grid.launch.grid;
  profile.block = grid.launch.block;
}

void finishChecks(Grid& grid) {
  grid.races.report(grid);
  for (const UndefinedUse& use : grid.undefinedUses)
    grid.device.origins.report(grid.device, use, &grid);
  for (Region* region : grid.regions) {
    region->accessed = 0;
    region->history.reset();
  }
  grid.device.globalRecords.clear();
}

}  // namespace

LaunchResult runLaunch(Device& device, PreparedKernel& kernel, const Launch& launch) {
  prepareMemory(device, kernel, launch);
  Grid grid(device, launch, kernel);
  grid.result.fault = execute(grid);
  finishChecks(grid);
  finishProfile(grid);
  return std::move(grid.result);
}

}  // namespace gpulab::engine
