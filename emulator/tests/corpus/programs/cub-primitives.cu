// CUB warp, block and device reduce, scan and radix sort.
#include <cmath>
#include <cstring>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_scan.cuh>

#include "../harness.h"

static Random lcg{2381};

constexpr int THREADS = 128, ITEMS = 2, TILE = THREADS * ITEMS, N = 6000;

__global__ void blockLevel(const int* in, int* out) {
  using Reduce = cub::BlockReduce<int, THREADS>;
  using Scan = cub::BlockScan<int, THREADS>;
  using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
    Sort::TempStorage sort;
  } temp;
  __shared__ cub::WarpScan<int>::TempStorage warpTemp[THREADS / 32];
  int t = threadIdx.x, items[ITEMS] = {in[2 * t], in[2 * t + 1]}, scanned[ITEMS], inWarp;
  int total = Reduce(temp.reduce).Sum(items);
  if (t == 0) out[0] = total;
  __syncthreads();
  Scan(temp.scan).ExclusiveSum(items, scanned);
  __syncthreads();
  cub::WarpScan<int>(warpTemp[t / 32]).InclusiveSum(items[0], inWarp);
  Sort(temp.sort).Sort(items);
  for (int k = 0; k < ITEMS; k++) {
    out[TILE + 2 * t + k] = scanned[k];
    out[2 * TILE + 2 * t + k] = items[k];
  }
  out[3 * TILE + t] = inWarp;
}

template <class F>
void withStorage(F call) {  // the first call asks for the size, the second does the work
  size_t bytes = 0;
  void* storage = nullptr;
  CHECK(call(storage, bytes));
  CHECK(cudaMalloc(&storage, bytes));
  CHECK(call(storage, bytes));
  FINISH();
  CHECK(cudaFree(storage));
}

int main() {
  vector<int> h = lcg.draw<int>(N, 0x3ffff), order(N);
  vector<float> f(300);
  for (int i = 0; i < N; i++) {
    h[i] -= 0x20000;
    order[i] = i;
  }
  for (int i = 0; i < 300; i++) f[i] = float(h[i]) / 64;
  f[7] = INFINITY;
  f[8] = -INFINITY;
  f[9] = 1e-40f;
  f[10] = -0.f;
  Buffer<int> in(h), values(order), block(4 * TILE), one(1), out(N), sortedValues(N);
  Buffer<float> floats(f), sortedFloats(300);
  blockLevel<<<1, THREADS>>>(in.p, block.p);
  FINISH();
  showRows({"BlockReduce", "BlockScan", "BlockRadixSort", "WarpScan"}, block.get());
  withStorage([&](void* s, size_t& b) { return cub::DeviceReduce::Sum(s, b, in.p, one.p, N); });
  printf("DeviceReduce::Sum: %d\n", one.get()[0]);
  withStorage([&](void* s, size_t& b) { return cub::DeviceReduce::Min(s, b, in.p, one.p, 777); });
  printf("DeviceReduce::Min: %d\n", one.get()[0]);
  withStorage(
      [&](void* s, size_t& b) { return cub::DeviceScan::InclusiveSum(s, b, in.p, out.p, N); });
  showRows({"DeviceScan::InclusiveSum"}, out.get());
  withStorage([&](void* s, size_t& b) {
    return cub::DeviceRadixSort::SortKeysDescending(s, b, floats.p, sortedFloats.p, 300);
  });
  showRows({"DeviceRadixSort::SortKeysDescending"}, sortedFloats.get());
  withStorage([&](void* s, size_t& b) {
    return cub::DeviceRadixSort::SortPairs(s, b, in.p, out.p, values.p, sortedValues.p, N);
  });
  showRows({"DeviceRadixSort::SortPairs keys"}, out.get());
  showRows({"DeviceRadixSort::SortPairs values"}, sortedValues.get());
}
