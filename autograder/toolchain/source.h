#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab {

// Writes `text` for the compiler, which will call it `name` in messages, PTX and __FILE__.
void writeSource(const std::filesystem::path& file, std::string_view name, std::string_view text);

// Whether a shell and a C string both take the name literally.
bool isPlainName(std::string_view name);

// Whether the source, up to that line, may declare an array that is private to a thread. Optimising
// hides overruns of those.
bool declaresLocalArray(std::string_view source, unsigned lastLine);

// The PTX inside an object that Compiler::compile made; empty if it has none.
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
