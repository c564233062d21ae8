#include "course.h"  // CUDA_CHECK

constexpr int kBlock = 256;  // Threads in a block.

// Runs on the device, once in every thread of the launch. Its pointers are device pointers.
__global__ void addKernel(const float* a, const float* b, float* sum, int n) {
  // YOUR CODE HERE: Work out which element is this thread's, and add it, if there is one.
}

// sum[i] = a[i] + b[i] for i in [0, n). All three are HOST pointers, and n is any length from 1.
// Put every CUDA call in CUDA_CHECK(...), and leave no device memory allocated.
void vectorAdd(const float* a, const float* b, float* sum, int n) {
  // YOUR CODE HERE: Allocate three arrays on the device.

  // YOUR CODE HERE: Copy the two inputs to the device.

  // YOUR CODE HERE: Launch enough blocks for n elements, and check that the launch was accepted.

  // YOUR CODE HERE: Copy the sums back.

  // YOUR CODE HERE: Free the device's arrays.
}
