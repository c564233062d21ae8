// Global memory access patterns. Loads and stores are counted separately, so three kernels use one
// pattern for each.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2481};

constexpr int BLOCKS = 8, THREADS = 128, N = BLOCKS * THREADS;
struct Particle {
  float x, y, z, mass, charge;
};
__device__ __forceinline__ int threadId() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void global_unit_stride(const float* in, float* out) {
  int i = threadId();
  out[i] = in[i] + 1.f;
}
extern "C" __global__ void global_offset_by_one(const float* in, float* out) {
  int i = threadId() + 1;
  out[i] = in[i] + 2.f;
}
extern "C" __global__ void global_load_stride2_store_stride8(const float* in, float* out) {
  int i = threadId();
  out[8 * i] = in[2 * i] + 3.f;
}
extern "C" __global__ void global_load_broadcast_store_stride32(const float* in, float* out) {
  int i = threadId();
  out[32 * i] = in[i / 32] + 4.f;  // one address per warp
}
extern "C" __global__ void global_load_float4_store_float2(const float4* in, float2* out) {
  int i = threadId();
  float4 v = in[i];
  out[i] = make_float2(v.x + v.y, v.z + v.w);
}
extern "C" __global__ void global_bytes(const unsigned char* in, unsigned char* out) {
  int i = threadId();
  out[i] = 255 - in[i];
}
extern "C" __global__ void global_struct_field(const Particle* in, Particle* out) {
  int i = threadId();
  out[i].charge = in[i].y + 5.f;
}
extern "C" __global__ void global_partial_warps(const float* in, float* out, int n) {
  int i = threadId();  // blocks of 50 threads, a ragged end, and only 11 of every 16 threads active
  if (i < n && threadIdx.x % 16 < 11) out[i] = in[i] + 6.f;
}
extern "C" __global__ void global_random_gather(const float* in, const int* index, float* out) {
  int i = threadId();
  out[i] = in[index[i]];
}

int main() {
  vector<float4> quads(N);
  vector<Particle> particles(N);
  for (int i = 0; i < N; i++) {
    float v = float(lcg() & 255);
    quads[i] = make_float4(v, v + 1, float(i), 3.f);
    particles[i] = {1.f, v, 2.f, 3.f, 4.f};
  }
  Buffer<float> in(lcg.draw<float>(2 * N, 255)), out(32 * N);
  Buffer<float4> in4(quads);
  Buffer<float2> out2(N);
  Buffer<unsigned char> inBytes(lcg.draw<unsigned char>(N, 255)), outBytes(N);
  Buffer<Particle> inStructs(particles), outStructs(N);
  Buffer<int> index(lcg.draw<int>(N, N - 1));
  RUN(global_unit_stride, BLOCKS, THREADS, out, in.p, out.p);
  RUN(global_offset_by_one, BLOCKS, THREADS, out, in.p, out.p);
  RUN(global_load_stride2_store_stride8, BLOCKS, THREADS, out, in.p, out.p);
  RUN(global_load_broadcast_store_stride32, BLOCKS, THREADS, out, in.p, out.p);
  RUN(global_load_float4_store_float2, BLOCKS, THREADS, out2, in4.p, out2.p);
  RUN(global_bytes, BLOCKS, THREADS, outBytes, inBytes.p, outBytes.p);
  RUN(global_struct_field, BLOCKS, THREADS, outStructs, inStructs.p, outStructs.p);
  RUN(global_partial_warps, BLOCKS, 50, out, in.p, out.p, 371);
  RUN(global_random_gather, BLOCKS, THREADS, out, in.p, index.p, out.p);
}
