#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_merge.cuh>

#include "peer.h"

void mergeSorted(const int32_t* a, const int32_t* b, int32_t* keys, int32_t* sources, int m,
                 int n) {
  const thrust::counting_iterator<int32_t> places(0);
  runCub(m + n, [&](void* memory, size_t& bytes) {
    return cub::DeviceMerge::MergePairs(memory, bytes, a, places, m, b, places + m, n, keys,
                                        sources);
  });
}
