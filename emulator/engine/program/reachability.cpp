#include "emulator/engine/program/reachability.h"

#include <algorithm>
#include <vector>

namespace gpulab::engine {
namespace {

const Step* findIn(const Step* begin, const Run& run, const Detail& detail) {
  return std::ranges::find(begin, run.end, &detail, &Step::detail);
}

}  // namespace

bool leadsWithoutBarrier(const Routine& routine, const Detail& from, const Detail& to) {
  const auto start = std::ranges::find_if(
      routine.runs, [&](const Run& run) { return findIn(run.begin, run, from) != run.end; });
  if (start == routine.runs.end()) return false;
  if (findIn(findIn(start->begin, *start, from), *start, to) != start->end) return true;

  // Nothing jumps to the first run, so a successor of 0 stands for none.
  std::vector<bool> seen(routine.runs.size());
  seen[0] = true;
  for (std::vector<const Run*> pending{&*start}; !pending.empty();) {
    const Run& run = *pending.back();
    pending.pop_back();
    if (run.exit == Exit::barrier) continue;
    std::vector<std::uint32_t> successors = run.table;
    successors.insert(successors.end(), {run.target, run.next});
    for (const std::uint32_t index : successors) {
      if (seen[index]) continue;
      seen[index] = true;
      const Run& reached = routine.runs[index];
      if (findIn(reached.begin, reached, to) != reached.end) return true;
      pending.push_back(&reached);
    }
  }
  return false;
}

}  // namespace gpulab::engine
