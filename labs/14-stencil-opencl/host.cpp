// The host's half of the lab: it launches your kernel once a step. It is not handed in.
#include "opencl.h"

template <class T>
void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
  CL_CHECK(clSetKernelArg(kernel, index, sizeof(T), static_cast<const void*>(&value)));
}

template <class... Arguments>
void setArguments(cl_kernel kernel, const Arguments&... arguments) {
  cl_uint index = 0;
  (setArgument(kernel, index++, arguments), ...);
}

size_t roundedUp(size_t cells, size_t group) { return (cells + group - 1) / group * group; }

void stencil(const OpenCl& cl, cl_mem in, cl_mem out, cl_mem scratch, int nx, int ny, int nz,
             int steps, float c0, float c1) {
  cl_int createJacobiStep = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(cl.program, "jacobiStep", &createJacobiStep);
  CL_CHECK(createJacobiStep);

  // All zeros, unless the kernel has a reqd_work_group_size.
  size_t required[3];
  CL_CHECK(clGetKernelWorkGroupInfo(kernel, cl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                    sizeof required, required, nullptr));
  const size_t usual[3] = {32, 4, 2};
  const size_t* group = required[0] != 0 ? required : usual;
  // Unlike CUDA's grid, the range counts work-items, not groups.
  const size_t range[3] = {roundedUp(nx, group[0]), roundedUp(ny, group[1]),
                           roundedUp(nz, group[2])};

  cl_mem from = in;
  for (int left = steps; left > 0; --left) {
    cl_mem to = left % 2 == 1 ? out : scratch;
    setArguments(kernel, from, to, nx, ny, nz, c0, c1);
    CL_CHECK(
        clEnqueueNDRangeKernel(cl.queue, kernel, 3, nullptr, range, group, 0, nullptr, nullptr));
    from = to;
  }
  CL_CHECK(clReleaseKernel(kernel));
}
