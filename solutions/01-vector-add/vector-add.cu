#include "course.h"  // CUDA_CHECK

constexpr int kBlock = 256;  // Threads in a block.

// Runs on the device, once in every thread of the launch. Its pointers are device pointers.
__global__ void addKernel(const float* a, const float* b, float* sum, int n) {
  // BEGIN SOLUTION: Work out which element is this thread's, and add it, if there is one.
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  // The last block can have more threads than there are elements left.
  if (i < n) sum[i] = a[i] + b[i];
  // END SOLUTION
}

// sum[i] = a[i] + b[i] for i in [0, n). All three are HOST pointers, and n is any length from 1.
// Put every CUDA call in CUDA_CHECK(...), and leave no device memory allocated.
void vectorAdd(const float* a, const float* b, float* sum, int n) {
  // BEGIN SOLUTION: Allocate three arrays on the device.
  const size_t bytes = n * sizeof(float);
  float *deviceA, *deviceB, *deviceSum;
  CUDA_CHECK(cudaMalloc(&deviceA, bytes));
  CUDA_CHECK(cudaMalloc(&deviceB, bytes));
  CUDA_CHECK(cudaMalloc(&deviceSum, bytes));
  // END SOLUTION

  // BEGIN SOLUTION: Copy the two inputs to the device.
  CUDA_CHECK(cudaMemcpy(deviceA, a, bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(deviceB, b, bytes, cudaMemcpyHostToDevice));
  // END SOLUTION

  // BEGIN SOLUTION: Launch enough blocks for n elements, and check that the launch was accepted.
  const int blocks = (n + kBlock - 1) / kBlock;
  addKernel<<<blocks, kBlock>>>(deviceA, deviceB, deviceSum, n);
  CUDA_CHECK(cudaGetLastError());
  // END SOLUTION

  // BEGIN SOLUTION: Copy the sums back.

  // This waits for the kernel to finish.
  CUDA_CHECK(cudaMemcpy(sum, deviceSum, bytes, cudaMemcpyDeviceToHost));
  // END SOLUTION

  // BEGIN SOLUTION: Free the device's arrays.
  CUDA_CHECK(cudaFree(deviceA));
  CUDA_CHECK(cudaFree(deviceB));
  CUDA_CHECK(cudaFree(deviceSum));
  // END SOLUTION
}
