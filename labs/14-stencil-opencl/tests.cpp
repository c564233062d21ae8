#include "tests.h"

TEST_CASE("the handout's example") {
  const OpenCl cl = openDevice(KERNEL_FILE);
  std::vector<float> grid(3 * 3 * 3, 1.0f);
  grid[13] = 5;
  const size_t bytes = grid.size() * sizeof(float);
  cl_mem in = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, bytes, grid.data(), nullptr);
  cl_mem out = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  cl_mem scratch = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);

  stencil(cl, in, out, scratch, 3, 3, 3, 1, 1.0f, 2.0f);

  std::vector<float> got(grid.size());
  CL_CHECK(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, bytes, got.data(), 0, nullptr, nullptr));
  grid[13] = 7;
  CHECK(got == grid);
  for (cl_mem buffer : {in, out, scratch}) CL_CHECK(clReleaseMemObject(buffer));
}
