#include <cub/device/device_scan.cuh>

#include "peer.h"

void inclusiveScan(const int32_t* in, int32_t* out, int n) {
  runCub(n, [&](void* memory, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(memory, bytes, in, out, n);
  });
}
