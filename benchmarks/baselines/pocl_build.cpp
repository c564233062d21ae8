// One build, to machine code, of the OpenCL file that its argument names.

#include "labs/include/opencl.h"

int main(int, char** arguments) {
  const OpenCl cl = openDevice(arguments[1]);
  // PoCL leaves the machine code until a launch or this question.
  size_t size = 0;
  CL_CHECK(clGetProgramInfo(cl.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
}
