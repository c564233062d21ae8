// Runs a lab's CPU reference, in the sheet itself.

#include "autograder/runner/runner.h"

namespace gpulab::sheet {
namespace {

struct Host {
  Placed place(const Buffer& buffer, char* bytes) { return {bytes, bytes + buffer.guard}; }
  void release(const Buffer&, Placed) {}
  void upload(const Buffer& buffer, Placed, const char* bytes) {
    // Maps the pages now, so that the time is the reference's alone.
    constexpr std::uint64_t kPage = 4096;
    const volatile char* pages = bytes;
    for (std::uint64_t at = 0; at < buffer.extent(); at += kPage) static_cast<void>(pages[at] + 0);
  }
  void download(const Buffer&, Placed, char*) {}
  void synchronize() {}
  const void* context() { return nullptr; }
};

}  // namespace
}  // namespace gpulab::sheet

int main(int, char** arguments) {
  gpulab::sheet::Host host;
  gpulab::sheet::Runner(gpulab::sheet::openSheet(arguments[1]), host).run();
}
