#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

struct Location {
  std::string file;  // empty if the code has no line information
  unsigned line = 0;
  unsigned column = 0;  // from 1; 0 if unknown
  std::string label;    // what happens here: "written by thread (128,0,0)"
};

// One mistake, told in the student's terms.
struct Finding {
  enum class Kind : std::uint8_t {
    outOfBounds,
    misaligned,
    useAfterFree,
    hostPointer,
    devicePointer,
    uninitialized,
    race,
    barrier,
    launch,
    api,
    hang,
    leak,
    unsupported,
  };
  enum class Severity : std::uint8_t { error, warning };

  Kind kind = Kind::api;
  Severity severity = Severity::error;
  std::string message;              // one line: "shared-memory race on `partial[128]` in `sum`"
  std::string detail;               // whole sentences, with concrete threads and values
  std::string hint;                 // one thing to try
  std::vector<Location> locations;  // the first is the one to look at
};

std::string_view nameOf(Finding::Kind kind);  // "out-of-bounds"
std::string_view nameOf(Finding::Severity severity);

// Keeps one finding for each kind and set of source lines, in the order found.
class FindingLog {
 public:
  static constexpr std::size_t kCapacity = 100;

  void add(Finding finding);
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  std::vector<Finding> findings_;
  std::set<std::string> seen_;
};

}  // namespace gpulab
