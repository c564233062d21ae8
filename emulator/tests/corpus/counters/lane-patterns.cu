// One warp's access for each width and each way of mapping lanes to elements.
#include <cstdio>

constexpr int ELEMENTS = 1024;

enum Pattern {
  same,
  pairs,
  quads,
  halves,
  quarters,
  evenOdd,
  reversed,
  stride2,
  stride3,
  stride16,
  stride32,
  columns,
  sparse,
  random1,
  random2,
  kPatterns
};

// A negative element leaves the lane out.
__device__ int elementOf(int pattern, int lane) {
  const int choices[] = {5,
                         lane / 2,
                         lane / 4 * 3,
                         lane % 16,
                         lane % 8,
                         lane % 2 * 32,
                         31 - lane,
                         2 * lane,
                         3 * lane,
                         16 * lane,
                         32 * lane,
                         lane % 4 * 64 + lane / 4,
                         lane % 5 == 0 ? 8 * lane : -1,
                         lane * lane * 37 % 101,
                         int((lane * 2654435761U >> 7) % ELEMENTS)};
  return choices[pattern];
}

template <class T, int kPattern>
__global__ void lanes(const T* in, T* out) {
  __shared__ T tile[ELEMENTS];
#pragma unroll 1
  for (int i = threadIdx.x; i < ELEMENTS; i += 32) tile[i] = T{};
  __syncthreads();
  const int element = elementOf(kPattern, threadIdx.x);
  if (element < 0) return;
  out[element] = tile[element];
  out[ELEMENTS + threadIdx.x] = in[element];
}

template <class T, int kPattern = 0>
void launchAll(void* in, void* out) {
  lanes<T, kPattern><<<1, 32>>>(static_cast<T*>(in), static_cast<T*>(out));
  if constexpr (kPattern + 1 < kPatterns) launchAll<T, kPattern + 1>(in, out);
}

int main() {
  void *in, *out;
  cudaMalloc(&in, 16 * ELEMENTS);
  cudaMalloc(&out, 32 * ELEMENTS);
  cudaMemset(in, 0, 16 * ELEMENTS);
  cudaMemset(out, 0, 32 * ELEMENTS);
  launchAll<short>(in, out);
  launchAll<float>(in, out);
  launchAll<double>(in, out);
  launchAll<float4>(in, out);
  cudaFree(in);
  cudaFree(out);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "wrong");
}
