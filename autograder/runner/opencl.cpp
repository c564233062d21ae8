// Runs an OpenCL lab's host program on the kernels in the file that its second argument names.
// With a third, it only builds them.

#include "labs/include/opencl.h"

#include "autograder/runner/runner.h"

namespace gpulab::sheet {
namespace {

struct Device {
  OpenCl cl;

  // The kernel gets the middle of a larger buffer.
  Placed place(const Buffer& buffer, char* bytes) const {
    if (buffer.memory != Memory::device) return {bytes, bytes + buffer.guard};
    cl_int status = CL_SUCCESS;
    cl_mem whole = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, buffer.extent(), nullptr, &status);
    CL_CHECK(status);
    const cl_buffer_region middle{buffer.guard, std::max<std::size_t>(buffer.size, 1)};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &middle, &status);
    CL_CHECK(status);
    return {whole, part};
  }

  void release(const Buffer&, Placed) {}

  void upload(const Buffer& buffer, Placed placed, const char* bytes) const {
    if (buffer.memory != Memory::device) return;
    CL_CHECK(clEnqueueWriteBuffer(cl.queue, static_cast<cl_mem>(placed.base), CL_TRUE, 0,
                                  buffer.extent(), bytes, 0, nullptr, nullptr));
  }

  void download(const Buffer& buffer, Placed placed, char* bytes) const {
    if (buffer.memory != Memory::device) return;
    CL_CHECK(clEnqueueReadBuffer(cl.queue, static_cast<cl_mem>(placed.base), CL_TRUE, 0,
                                 buffer.extent(), bytes, 0, nullptr, nullptr));
  }

  void synchronize() const { CL_CHECK(clFinish(cl.queue)); }
  const void* context() const { return &cl; }
};

}  // namespace
}  // namespace gpulab::sheet

int main(int count, char** arguments) {
  gpulab::sheet::Header& header = gpulab::sheet::openSheet(arguments[1]);
  OpenCl cl = openQueue(header.onGpu != 0 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
  header.outcome.stage = gpulab::sheet::Stage::compiling;
  cl.program = buildProgram(cl.context, cl.device, arguments[2]);
  if (count > 3) return 0;
  header.outcome.stage = gpulab::sheet::Stage::settingUp;
  gpulab::sheet::Device device{cl};
  gpulab::sheet::Runner(header, device).run();
}
