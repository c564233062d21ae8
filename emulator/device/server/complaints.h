#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "emulator/device/protocol.h"
#include "emulator/device/server/source_map.h"

namespace gpulab::device {

// The calls that failed. Whether each is a mistake shows only later, in what the program does.
class Complaints {
 public:
  // `position` is the number of findings that came before it.
  void add(Complaint complaint, std::size_t position);
  void lastErrorRead();
  bool launchFailedUnseen() const { return launchFailedUnseen_; }

  // `findings` and these, in the order in which they arose.
  std::vector<Finding> mergedWith(const std::vector<Finding>& findings, SourceMap& sources,
                                  bool programFailed) const;

 private:
  struct Entry {
    Complaint complaint;
    std::size_t position = 0;
    bool seen = false;  // through the last error
  };

  static std::optional<Finding> judge(const Entry& entry, SourceMap& sources, bool programFailed);

  std::vector<Entry> entries_;
  bool launchFailedUnseen_ = false;
};

}  // namespace gpulab::device
