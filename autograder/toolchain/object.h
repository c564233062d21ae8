#pragma once

// What the PTX inside an object from Compiler::compile says. Each takes the bytes of that object.

#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

// Empty if it has none.
std::string_view ptxIn(std::string_view object);

// Whether that has a kernel or a device function.
bool hasDeviceCode(std::string_view object);

// Whether it calls a device function that another file must define.
bool callsOtherFiles(std::string_view object);

// The files from which the PTX inside `object` was compiled.
std::vector<std::string> deviceSourceFiles(std::string_view object);

// Whether the debug PTX has each kernel of the object, under the same name.
bool hasSameKernels(std::string_view object, std::string_view debugPtx);

}  // namespace gpulab
