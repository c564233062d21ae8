#pragma once

#include <functional>
#include <string>

namespace gpulab {

// Told of slow first-time work: "generating 9 datasets for reduction". It may be empty.
using Progress = std::function<void(const std::string&)>;

}  // namespace gpulab
