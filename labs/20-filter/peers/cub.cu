#include <cub/device/device_select.cuh>

#include "peer.h"

struct IsAbove {
  int threshold;
  __device__ bool operator()(int32_t value) const { return value > threshold; }
};

int filterStable(const int32_t* in, int32_t* out, int n, int threshold) {
  static int* count = nullptr;
  if (count == nullptr) CUDA_CHECK(cudaMalloc(&count, sizeof(int)));
  runCub(n, [&](void* memory, size_t& bytes) {
    return cub::DeviceSelect::If(memory, bytes, in, out, count, n, IsAbove{threshold});
  });
  int kept = 0;
  CUDA_CHECK(cudaMemcpy(&kept, count, sizeof(int), cudaMemcpyDeviceToHost));
  return kept;
}

int filterAnyOrder(const int32_t* in, int32_t* out, int n, int threshold) {
  return filterStable(in, out, n, threshold);
}
