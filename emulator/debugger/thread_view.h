#pragma once

// One thread of a stopped launch: its calls, and what its names and addresses mean.

#include <array>
#include <string>
#include <vector>

#include "emulator/debugger/tracker.h"

namespace gpulab::debug {

// A value for each lane of a warp.
struct Lanes {
  LaneMask unknown() const { return undefined | unreadable; }

  std::array<std::uint64_t, kWarpSize> bits{};
  LaneMask undefined = 0;
  LaneMask unreadable = 0;  // it is outside every array
};

// A warp in one of its calls.
struct WarpView {
  // Whether the address is in the shared memory of a block that is not running.
  bool isIdleSharedMemory(Address generic) const;
  engine::Resolved resolve(Address generic) const;
  // Up to 8 bytes at each lane's address.
  Lanes load(const Lanes& addresses, LaneMask lanes, unsigned size) const;

  const Tracker& tracker;
  std::uint32_t block = 0;
  std::uint32_t warp = 0;
  const engine::Frame* frame = nullptr;  // null before its start and after its end
};

WarpView viewOf(const Tracker& tracker, const engine::Frame& frame);

// All that an expression depends on.
struct ExpressionContext {
  WarpView view;
  unsigned lane = 0;
  const SourceFunction* function = nullptr;
  const SourceScope* scope = nullptr;
  std::uint32_t line = 0;
};

class ThreadView {
 public:
  // Throws Refusal if the launch has no such thread.
  ThreadView(Tracker& tracker, Thread thread);

  Backtrace::Reply backtrace() const;
  ThreadState state() const;
  // A thread with no calls sees the kernel's parameters and the global variables.
  ExpressionContext contextAt(std::uint32_t level) const;

 private:
  struct Call {
    const engine::Frame* frame;
    const SourceFunction* function;
    const SourceScope* scope;
    const engine::SourceLocation* source;
  };

  void find(const engine::Warp& warp);
  void listCalls();

  Tracker& tracker_;
  Thread thread_;
  unsigned lane_;
  ThreadState::Status status_ = ThreadState::Status::notStarted;
  const engine::Frame* frame_ = nullptr;
  std::vector<Call> calls_;  // innermost first
};

}  // namespace gpulab::debug
