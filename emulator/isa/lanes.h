#pragma once

// Turns a function of scalars into a handler of 32 lanes.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emulator/isa/instruction.h"

// Compiles a function for each vector instruction set; the loader picks one.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define GPULAB_VECTORIZED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define GPULAB_VECTORIZED
#endif

namespace gpulab::isa {

// The lanes of a mask, lowest first: for (unsigned lane : EachLane(mask)).
class EachLane {
 public:
  explicit EachLane(LaneMask mask) : mask_(mask) {}
  EachLane begin() const { return *this; }
  static EachLane end() { return EachLane(0); }
  unsigned operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const EachLane&) const = default;

 private:
  LaneMask mask_;
};

// 1 << lane, as a table, which vectorises on every instruction set.
template <class Lane>
alignas(64) inline constexpr auto kLaneBit = [] {
  std::array<Lane, kWarpSize> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = Lane{1} << lane;
  return bits;
}();

template <class Lane>
Lane allOnesIfActive(unsigned lane, LaneMask active) {
  return Lane{0} - Lane{(kLaneBit<Lane>[lane] & active) != 0};
}

template <class T>
using LaneOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
T fromLane(LaneOf<T> bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
LaneOf<T> toLane(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<LaneOf<T>>(value);
  } else {
    return static_cast<LaneOf<T>>(value);
  }
}

// `bool` stands for a predicate.
template <class T>
T readLane(Registers registers, Slot slot, unsigned lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return (registers.predicate(slot) & kLaneBit<LaneMask>[lane]) != 0;
  } else {
    return fromLane<T>(registers.lanes<LaneOf<T>>(slot)[lane]);
  }
}

template <class T>
void writeLane(Registers registers, Slot slot, unsigned lane, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    LaneMask& mask = registers.predicate(slot);
    mask = (mask & ~(1U << lane)) | LaneMask{value} << lane;
  } else {
    registers.lanes<LaneOf<T>>(slot)[lane] = toLane(value);
  }
}

inline void writePredicate(Registers registers, Slot slot, LaneMask active, LaneMask value) {
  LaneMask& mask = registers.predicate(slot);
  mask = (mask & ~active) | (value & active);
}

// The `or` of compute(lane) over the active lanes. It evaluates all 32, so that it vectorises.
template <class Lane, class Compute>
Lane bitsInAny(LaneMask active, Compute compute) {
  Lane bits = 0;
  if (active == kAllLanes) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; ++lane) bits |= compute(lane);
    return bits;
  }
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    bits |= compute(lane) & allOnesIfActive<Lane>(lane, active);
  return bits;
}

// The lanes for which test(lane) holds, in a form that compilers vectorise. A Lane as wide as the
// values tested saves narrowing each result.
template <class Lane = LaneMask, class Test>
LaneMask lanesWhere(Test test) {
  return bitsInAny<Lane>(kAllLanes, [&](unsigned lane) -> Lane {
    return kLaneBit<Lane>[lane] & (Lane{0} - Lane{test(lane)});
  });
}

// Sets out[lane] = compute(lane) in the active lanes. It evaluates all 32, so that it vectorises.
template <class Lane, class Compute>
void blendLanes(Lane* out, LaneMask active, Compute compute) {
  if (active == kAllLanes) {
#pragma GCC ivdep
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = compute(lane);
    return;
  }
#pragma GCC ivdep
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Lane chosen = allOnesIfActive<Lane>(lane, active);
    out[lane] = (compute(lane) & chosen) | (out[lane] & ~chosen);
  }
}

template <class Result, class... Inputs, std::size_t... kIndex>
void applyToAllLanes(Result (*function)(Inputs...), std::index_sequence<kIndex...> /*inputs*/,
                     const Instruction& instruction, Registers registers, LaneMask active) {
  const auto operands = instruction.operands;
  const auto compute = [&](unsigned lane) {
    return function(readLane<Inputs>(registers, operands[kIndex + 1], lane)...);
  };
  if constexpr (std::is_same_v<Result, bool>) {
    writePredicate(registers, operands[0], active, lanesWhere(compute));
  } else {
    blendLanes(registers.lanes<LaneOf<Result>>(operands[0]), active,
               [&](unsigned lane) { return toLane(compute(lane)); });
  }
}

template <class Result, class... Inputs>
constexpr auto inputsOf(Result (* /*function*/)(Inputs...)) {
  return std::index_sequence_for<Inputs...>{};
}

// The handler of a hot instruction, from `Result kFunction(Inputs...)`, which must be harmless on
// any input. Each use is compiled three times: rare instructions loop over EachLane instead.
template <auto kFunction>
GPULAB_VECTORIZED void vectorized(const Instruction& instruction, Registers registers,
                                  LaneMask active) {
  applyToAllLanes(kFunction, inputsOf(kFunction), instruction, registers, active);
}

}  // namespace gpulab::isa
