#include "course.h"

constexpr unsigned kBlock = 256;

// One level of the tree. Before it, every element at a multiple of `stride` holds the sum of
// `stride` inputs. After it, every element at a multiple of 2 * stride holds the sum of twice as
// many.
__global__ void addLevel(float* data, size_t len, size_t stride) {
  // BEGIN SOLUTION: Give each thread one pair, and add its right element to its left one. The last
  // element of a level may have no partner.
  const size_t pair = blockIdx.x * kBlock + threadIdx.x;
  const size_t left = 2 * stride * pair;
  if (left + stride < len) data[left] += data[left + stride];
  // END SOLUTION
}

// data[0] = the sum of data[0..len). The rest of data may be overwritten.
// data is a device pointer. len is any length from 1, not only a power of two.
void reduce(float* data, int len) {
  // BEGIN SOLUTION: Launch one kernel for each level, with kBlock threads a block. From level to
  // level the stride doubles and the grid halves, but never to zero.
  unsigned blocks = (len + 2 * kBlock - 1) / (2 * kBlock);
  for (int stride = 1; stride < len; stride *= 2) {
    // A launch starts only when the last has ended: that is the barrier between levels.
    addLevel<<<blocks, kBlock>>>(data, len, stride);
    CUDA_CHECK(cudaGetLastError());
    blocks = (blocks + 1) / 2;
  }
  // END SOLUTION
}
