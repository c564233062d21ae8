#include "emulator/device/json.h"

#include <nlohmann/json.hpp>

namespace gpulab {
namespace {

using Json = nlohmann::ordered_json;

void addCounters(Json& json, const Counters& counters, bool withZeros) {
  for (std::size_t index = 0; index < kCounterCount; ++index) {
    const auto counter = static_cast<Counter>(index);
    if (withZeros || counters[counter] != 0) json[nameOf(counter)] = counters[counter];
  }
}

}  // namespace

void to_json(Json& json, const Location& location) {
  json["file"] = location.file;
  json["line"] = location.line;
  json["column"] = location.column;
  json["label"] = location.label;
}

void to_json(Json& json, const Finding& finding) {
  json["kind"] = nameOf(finding.kind);
  json["severity"] = nameOf(finding.severity);
  json["message"] = finding.message;
  json["detail"] = finding.detail;
  json["hint"] = finding.hint;
  json["locations"] = finding.locations;
}

void to_json(Json& json, const LaunchProfile& launch) {
  json["name"] = launch.name;
  json["grid"] = std::array{launch.grid.x, launch.grid.y, launch.grid.z};
  json["block"] = std::array{launch.block.x, launch.block.y, launch.block.z};
  json["longest_thread"] = launch.longestThread;
  addCounters(json, launch.counters, true);
}

void to_json(Json& json, const LineProfile& line) {
  json["kernel"] = line.kernel;
  json["file"] = line.location.file;
  json["line"] = line.location.line;
  addCounters(json, line.counters, false);
  for (const auto& [name, sample] : {std::pair("global_load_pattern", &line.globalLoad),
                                     std::pair("global_store_pattern", &line.globalStore),
                                     std::pair("shared_pattern", &line.shared)}) {
    if (!sample->pattern.empty()) json[name] = sample->pattern;
  }
}

void device::to_json(Json& json, const LaunchRecord& launch) {
  json = launch.profile;
  json["loaded_at_run_time"] = launch.loadedAtRunTime;
}

void device::to_json(Json& json, const Report& report) {
  json["findings"] = report.findings;
  json["kernels"] = report.launches;
  json["lines"] = report.lines;
  json["bytes_to_device"] = report.bytesToDevice;
  json["bytes_to_host"] = report.bytesToHost;
  json["leaked_bytes"] = report.leakedBytes;
}

}  // namespace gpulab
