#include <cub/device/device_histogram.cuh>

#include "peer.h"

void histogram(const uint16_t* values, int n, uint32_t* counts, int bins) {
  runCub(static_cast<size_t>(n) * bins, [&](void* memory, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(memory, bytes, values, counts, bins + 1, 0, bins, n);
  });
}
