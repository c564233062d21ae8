// One NVRTC compile, to PTX, of the text that is its argument.

#include <nvrtc.h>

int main(int, char** arguments) {
  nvrtcProgram program = nullptr;
  if (nvrtcCreateProgram(&program, arguments[1], "kernel.cu", 0, nullptr, nullptr) != 0) return 1;
  const char* const options[] = {"--gpu-architecture=compute_80"};
  return nvrtcCompileProgram(program, 1, options);
}
