#include "course.h"

constexpr unsigned kBlock = 256;

// One level of the tree. Before it, every element at a multiple of `stride` holds the sum of
// `stride` inputs. After it, every element at a multiple of 2 * stride holds the sum of twice as
// many.
__global__ void addLevel(float* data, size_t len, size_t stride) {
  // YOUR CODE HERE: Give each thread one pair, and add its right element to its left one. The last
  // element of a level may have no partner.
}

// data[0] = the sum of data[0..len). The rest of data may be overwritten.
// data is a device pointer. len is any length from 1, not only a power of two.
void reduce(float* data, int len) {
  // YOUR CODE HERE: Launch one kernel for each level, with kBlock threads a block. From level to
  // level the stride doubles and the grid halves, but never to zero.
}
