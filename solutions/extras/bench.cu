// Times what the labs' contracts leave out, and `gpulab bench` therefore cannot: the histogram on
// bytes, the sort on keys alone, and magic division where arithmetic is the limit.
#include <thrust/device_vector.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <vector>

#include "peer.h"

namespace counting {
#include "../10-histogram/tuned.cu"
}
namespace dividing {
#include "../11-magic-division/magic-division.cu"
}
namespace sorting {
#include "../17-radix-sort/tuned.cu"
}

using Words = thrust::device_vector<uint32_t>;

uint32_t* pointerTo(Words& words) { return words.data().get(); }

struct RandomWord {
  __device__ uint32_t operator()(uint64_t index) const {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    return (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
  }
};

Words randomWords(size_t count) {
  Words words(count);
  thrust::tabulate(words.begin(), words.end(), RandomWord{});
  return words;
}

struct Timing {
  float milliseconds;  // The median.
  Words result;
};

// Each run of `work` changes a fresh copy of `start`, with a cold L2.
template <class Work>
Timing timed(const Words& start, Work work) {
  constexpr int kRuns = 21;
  static Words cacheFiller(size_t{64} << 20);
  cudaEvent_t before, after;
  CUDA_CHECK(cudaEventCreate(&before));
  CUDA_CHECK(cudaEventCreate(&after));
  Words result;
  std::vector<float> times(kRuns);
  for (float& time : times) {
    result = start;
    thrust::fill(cacheFiller.begin(), cacheFiller.end(), 0);
    CUDA_CHECK(cudaEventRecord(before));
    work(pointerTo(result));
    CUDA_CHECK(cudaEventRecord(after));
    CUDA_CHECK(cudaEventSynchronize(after));
    CUDA_CHECK(cudaEventElapsedTime(&time, before, after));
  }
  CUDA_CHECK(cudaEventDestroy(before));
  CUDA_CHECK(cudaEventDestroy(after));
  std::sort(times.begin(), times.end());
  return {times[kRuns / 2], std::move(result)};
}

void printRow(const char* job, const Timing& ours, const char* peerName, const Timing& peer) {
  if (ours.result != peer.result) {
    fprintf(stderr, "error: %s: our result differs from %s's\n", job, peerName);
    exit(EXIT_FAILURE);
  }
  printf("| %s | %.3g | %s %.3g (%.2fx) |\n", job, ours.milliseconds, peerName, peer.milliseconds,
         peer.milliseconds / ours.milliseconds);
}

void timeHistogram(const char* job, Words data) {
  constexpr int kBins = 256;
  const auto* bytes = reinterpret_cast<const uint8_t*>(pointerTo(data));
  const int n = data.size() * sizeof(uint32_t);
  const Words poison(kBins, ~0u);
  const auto ours = [&](uint32_t* counts) { counting::histogramOf(bytes, n, counts, kBins); };
  const auto peer = [&](uint32_t* counts) {
    runCub(n, [&](void* memory, size_t& size) {
      return cub::DeviceHistogram::HistogramEven(memory, size, bytes, counts, kBins + 1, 0, kBins,
                                                 n);
    });
  };
  printRow(job, timed(poison, ours), "CUB", timed(poison, peer));
}

void timeSort(const char* job, int n) {
  const Words unsorted = randomWords(n);
  Words spare(n);
  const auto ours = [&](uint32_t* keys) { sorting::sortItems<1>({keys}, n); };
  const auto peer = [&](uint32_t* keys) {
    cub::DoubleBuffer<uint32_t> buffers(keys, pointerTo(spare));  // Four passes end in `keys`.
    runCub(n, [&](void* memory, size_t& size) {
      return cub::DeviceRadixSort::SortKeys(memory, size, buffers, n);
    });
  };
  printRow(job, timed(unsorted, ours), "CUB", timed(unsorted, peer));
}

__device__ uint32_t quotientOf(uint32_t dividend, uint32_t divisor) { return dividend / divisor; }

// Each quotient feeds the next dividend, so that none can be left out.
template <class Divisor>
__global__ void divideRepeatedly(uint32_t* values, Divisor divisor) {
  constexpr int kDivisions = 256;
  uint32_t& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < kDivisions; ++i) value ^= quotientOf(value, divisor);
}

void timeDivision(const char* job, int n) {
  constexpr int kBlock = 256;
  constexpr uint32_t kDivisor = 7;
  const Words dividends = randomWords(n);
  const auto dividingBy = [&](auto divisor) {
    return timed(dividends, [&](uint32_t* values) {
      divideRepeatedly<<<n / kBlock, kBlock>>>(values, divisor);
      CUDA_CHECK(cudaGetLastError());
    });
  };
  printRow(job, dividingBy(dividing::magicFor(kDivisor)), "operator /", dividingBy(kDivisor));
}

int main() {
  puts("| Job | Ours | Peer (speed-up on it) |\n|---|--:|---|");
  timeHistogram("histogram of 2^30 random bytes", randomWords(1 << 28));
  timeHistogram("histogram of 2^30 equal bytes", Words(1 << 28, ~0u));
  timeSort("sort of 2^26 keys", 1 << 26);
  timeDivision("2^24 values, each divided 256 times", 1 << 24);
}
