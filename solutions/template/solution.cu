#include "course.h"

constexpr int kBlock = 256;

__global__ void saxpyKernel(float a, const float* x, float* y, int n) {
  // BEGIN SOLUTION: Update this thread's element, if it has one.
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
  // END SOLUTION
}

// y[i] = a * x[i] + y[i] for i in [0, n). Both are device pointers, and n is any length from 1.
void saxpy(float a, const float* x, float* y, int n) {
  // BEGIN SOLUTION: Launch enough blocks for n elements.
  const int blocks = (n + kBlock - 1) / kBlock;
  saxpyKernel<<<blocks, kBlock>>>(a, x, y, n);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION
}
