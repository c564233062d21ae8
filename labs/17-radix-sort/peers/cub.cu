#include <cub/device/device_radix_sort.cuh>

#include "peer.h"

void sortPairs(uint32_t* keys, uint32_t* values, int n) {
  cub::DoubleBuffer<uint32_t> keyBuffers(keys, nullptr);
  cub::DoubleBuffer<uint32_t> valueBuffers(values, nullptr);
  size_t bytes = 0;
  CUDA_CHECK(cub::DeviceRadixSort::SortPairs(nullptr, bytes, keyBuffers, valueBuffers, n));

  const size_t spare = (static_cast<size_t>(n) + 63) / 64 * 64;  // Each part stays aligned.
  auto* memory = static_cast<uint32_t*>(workspace(2 * spare * sizeof(uint32_t) + bytes));
  keyBuffers.d_buffers[1] = memory;
  valueBuffers.d_buffers[1] = memory + spare;
  CUDA_CHECK(
      cub::DeviceRadixSort::SortPairs(memory + 2 * spare, bytes, keyBuffers, valueBuffers, n));

  if (keyBuffers.Current() == keys) return;
  const size_t size = n * sizeof(uint32_t);
  CUDA_CHECK(cudaMemcpyAsync(keys, keyBuffers.Current(), size, cudaMemcpyDeviceToDevice));
  CUDA_CHECK(cudaMemcpyAsync(values, valueBuffers.Current(), size, cudaMemcpyDeviceToDevice));
}
