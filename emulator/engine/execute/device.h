#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <tuple>

#include "emulator/engine/checks/undefined/origins.h"
#include "emulator/engine/execute/frame.h"
#include "emulator/engine/machine.h"
#include "emulator/engine/memory/global_memory.h"
#include "emulator/engine/program/modules.h"

namespace gpulab::engine {

// All that outlives a launch.
struct Device {
  Device(Machine::Options settings, FindingLog& log)
      : options(std::move(settings)),
        findings(log),
        memory(options.memoryLimit, options.checks),
        sources(options.libraryFolders),
        modules(memory, options) {}

  Location locate(HostSite site, std::string label) const {
    Location location = site != 0 && options.locate ? options.locate(site) : Location{};
    location.label = std::move(label);
    return location;
  }

  // True once for each kind of mistake on each line, however many threads and launches repeat it.
  bool isFirst(Finding::Kind kind, const Place* place) {
    return reported.emplace(kind, place->location.file, place->location.line).second;
  }

  // A frame of doubleWord slots, for operations whose operands come from several frames or times.
  static constexpr unsigned kScratchSlots = 8;
  static constexpr Slot scratchSlot(unsigned index) {
    return kSlotUnit + index * bytesOf(Width::doubleWord);
  }

  Machine::Options options;
  FindingLog& findings;
  GlobalMemory memory;
  SourceMap sources;
  Modules modules;
  ShapeCache shapes;
  RecordPool globalRecords;
  UndefinedOrigins origins;
  Frame scratch{scratchSlot(kScratchSlots)};
  Region* gridWorkspace = nullptr;

  std::uint64_t launches = 0;
  std::uint64_t blockObjects = 0;
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;      // what clock() reads
  std::uint64_t stackBytes = 0;  // of all frames
  std::set<std::tuple<Finding::Kind, std::string_view, unsigned>> reported;
};

}  // namespace gpulab::engine
