// One warp produces and another consumes, through named barriers; then a hash table built by CAS.
#include "common.h"

__global__ void pipeline(const int* in, int* out, int rounds) {
  __shared__ int slot[32];
  const int lane = threadIdx.x % 32;
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x < 32) {
      slot[lane] = in[round * 32 + lane];
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += slot[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  if (threadIdx.x >= 32) out[lane] = sum;
}

__global__ void insert(int* keys, int* values, int capacity) {
  const int key = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  int at = key * 7 % 16;
  while (atomicCAS(&keys[at], 0, key) != 0) at = (at + 1) % capacity;
  values[at] = 2 * key;
}

int main() {
  const Buffer<int> in(128, identity), out(32), keys(200, zero), values(200);
  pipeline<<<1, 64>>>(in, out, 4);
  insert<<<3, 50>>>(keys, values, 200);
  return verdict(out.at(0) == 4 * 31 + 192 && values.at(100) == 2 * keys.at(100));
}
