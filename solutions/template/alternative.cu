// With a fixed grid that strides over the elements, and a product that is rounded by itself.
#include "course.h"

__global__ void update(float a, const float* x, float* y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    y[i] += __fmul_rn(a, x[i]);
  }
}

void saxpy(float a, const float* x, float* y, int n) {
  update<<<32, 128>>>(a, x, y, n);
  CUDA_CHECK(cudaGetLastError());
}
