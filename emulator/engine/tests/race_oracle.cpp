#include "emulator/engine/tests/race_oracle.h"

#include <algorithm>
#include <map>

namespace gpulab::engine {
namespace {

void join(std::vector<unsigned>& into, const std::vector<unsigned>& other) {
  for (std::size_t i = 0; i < into.size(); ++i) {
    if (other[i] > into[i]) into[i] = other[i];
  }
}

}  // namespace

RaceOracle::RaceOracle(unsigned blocks, unsigned threadsPerBlock)
    : threadsPerBlock_(threadsPerBlock) {
  const VectorClock zero(blocks * threadsPerBlock);
  threads_.assign(zero.size(), {zero, zero, zero});
}

bool RaceOracle::conflict(const Access& a, const Access& b) const {
  if (a.end <= b.begin || b.end <= a.begin || !(a.writes || b.writes)) return false;
  if (a.writes && b.writes && !a.atomic && !b.atomic && a.value == b.value) return false;
  const bool sameWarp = a.thread / threadsPerBlock_ == b.thread / threadsPerBlock_ &&
                        a.thread % threadsPerBlock_ / 32 == b.thread % threadsPerBlock_ / 32;
  if (a.isVolatile && b.isVolatile) return sameWarp;
  return !(a.atomic || a.isVolatile) || !(b.atomic || b.isVolatile);
}

bool RaceOracle::access(const Access& access) {
  VectorClock& past = threads_[access.thread].past;
  const bool races = std::ranges::any_of(events_, [&](const Event& earlier) {
    return conflict(earlier.access, access) && past[earlier.access.thread] < earlier.time;
  });
  events_.push_back({access, ++past[access.thread]});
  return races;
}

void RaceOracle::synchronize(const std::function<unsigned(unsigned)>& groupOf) {
  std::map<unsigned, Thread> groups;
  for (unsigned id = 0; id < threads_.size(); ++id) {
    Thread& group = groups.try_emplace(groupOf(id), threads_[id]).first->second;
    join(group.past, threads_[id].past);
    join(group.fencedForBlock, threads_[id].fencedForBlock);
    join(group.fencedForDevice, threads_[id].fencedForDevice);
  }
  for (unsigned id = 0; id < threads_.size(); ++id) threads_[id] = groups[groupOf(id)];
}

void RaceOracle::fence(unsigned thread, bool deviceWide) {
  threads_[thread].fencedForBlock = threads_[thread].past;
  if (deviceWide) threads_[thread].fencedForDevice = threads_[thread].past;
}

void RaceOracle::signal(unsigned writer, unsigned reader) {
  const bool sameBlock = writer / threadsPerBlock_ == reader / threadsPerBlock_;
  join(threads_[reader].past,
       sameBlock ? threads_[writer].fencedForBlock : threads_[writer].fencedForDevice);
}

}  // namespace gpulab::engine
