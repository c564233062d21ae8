#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emulator/engine/execute/warp.h"
#include "emulator/engine/memory/site.h"
#include "emulator/engine/program/modules.h"
#include "emulator/engine/program/pointer_uses.h"

namespace gpulab::engine {

// A kernel with what its launches share: facts read from its code, tallies and spare blocks.
struct PreparedKernel : Kernel {
  PreparedKernel(LoadedFunction& entry, const Modules& modules, GlobalMemory& memory);

  SiteUse& useOf(const Site& site, const Place* place);
  LineTally& lineOf(const Place* place);

  LoadedFunction& function;
  Region* parameterRegion = nullptr;
  PointerUses pointerUses;
  // Whether anything but whole-block and whole-warp barriers may order its threads.
  bool synchronizesFinely = false;

  struct SharedArray {
    const ArrayInfo* info;
    Address address;
  };
  std::vector<SharedArray> sharedArrays;
  std::vector<std::uint16_t> sharedArrayAtSlot;  // one more than its index, or 0
  ArrayInfo dynamicShared;

  std::deque<SiteUse> uses;
  std::map<std::pair<std::string_view, unsigned>, LineTally> lines;
  Counters countedSoFar;
  std::vector<std::unique_ptr<Block>> spareBlocks;

 private:
  void addSharedArray(const ArrayInfo& info, Address address);
  void survey(LoadedFunction& reached, const Modules& modules,
              std::vector<LoadedFunction*>& pending);

  std::map<std::pair<const Site*, const Place*>, SiteUse*> useIndex_;
  std::unordered_map<const Place*, LineTally*> lineIndex_;
};

}  // namespace gpulab::engine
