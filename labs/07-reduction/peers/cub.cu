#include <cub/device/device_reduce.cuh>

#include "peer.h"

void reduce(float* data, int len) {
  runCub(len, [&](void* memory, size_t& bytes) {
    return cub::DeviceReduce::Sum(memory, bytes, data, data, len);
  });
}
