// Shared memory access patterns. Every warp makes exactly one shared store and one shared load.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2487};

constexpr int BLOCKS = 4, THREADS = 128, N = BLOCKS * THREADS;

// Each thread stores at its own strided slot, then loads the slot of the same lane in the
// neighbouring warp.
template <class T, int Stride>
__device__ __forceinline__ void exchange(const T* in, T* out) {
  __shared__ T s[THREADS * Stride];
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  s[t * Stride] = in[i];
  __syncthreads();
  out[i] = s[(t ^ 32) * Stride];
}

extern "C" __global__ void shared_stride1(const float* in, float* out) {
  exchange<float, 1>(in, out);
}
extern "C" __global__ void shared_stride2(const float* in, float* out) {
  exchange<float, 2>(in, out);
}
extern "C" __global__ void shared_stride4(const float* in, float* out) {
  exchange<float, 4>(in, out);
}
extern "C" __global__ void shared_stride32(const float* in, float* out) {
  exchange<float, 32>(in, out);
}
extern "C" __global__ void shared_stride33(const float* in, float* out) {
  exchange<float, 33>(in, out);
}
extern "C" __global__ void shared_broadcast(const float* in, float* out) {
  __shared__ float s[THREADS];
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  s[t] = in[i];
  __syncthreads();
  out[i] = s[t / 32 * 7];  // one address per warp
}
extern "C" __global__ void shared_64bit(const double* in, double* out) {
  exchange<double, 1>(in, out);
}
extern "C" __global__ void shared_128bit(const float4* in, float4* out) {
  exchange<float4, 1>(in, out);
}
extern "C" __global__ void shared_bytes(const unsigned char* in, unsigned char* out) {
  exchange<unsigned char, 1>(in, out);
}

int main() {
  vector<float4> quads(N);
  for (int i = 0; i < N; i++) quads[i] = make_float4(float(lcg() & 255), float(i), 1.f, float(-i));
  Buffer<float> in(lcg.draw<float>(N, 255)), out(N);
  Buffer<double> in64(lcg.draw<double>(N, 255)), out64(N);
  Buffer<float4> in128(quads), out128(N);
  Buffer<unsigned char> in8(lcg.draw<unsigned char>(N, 255)), out8(N);
  RUN(shared_stride1, BLOCKS, THREADS, out, in.p, out.p);
  RUN(shared_stride2, BLOCKS, THREADS, out, in.p, out.p);
  RUN(shared_stride4, BLOCKS, THREADS, out, in.p, out.p);
  RUN(shared_stride32, BLOCKS, THREADS, out, in.p, out.p);
  RUN(shared_stride33, BLOCKS, THREADS, out, in.p, out.p);
  RUN(shared_broadcast, BLOCKS, THREADS, out, in.p, out.p);
  RUN(shared_64bit, BLOCKS, THREADS, out64, in64.p, out64.p);
  RUN(shared_128bit, BLOCKS, THREADS, out128, in128.p, out128.p);
  RUN(shared_bytes, BLOCKS, THREADS, out8, in8.p, out8.p);
}
