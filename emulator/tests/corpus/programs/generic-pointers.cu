// Dynamically indexed local arrays, and pointers whose memory space is known only at run time.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2584};

constexpr int N = 64, W = 8;
__constant__ u32 fixed[W] = {2, 3, 5, 7, 11, 13, 17, 19};

__device__ __noinline__ void stir(u32* p, u32 v) {
  for (int k = 0; k < W; k++) p[(k + v) % W] += p[k] * 3 + v;
}
__device__ __noinline__ u32 fold(const u32* p) {
  u32 h = 0;
  for (int k = 0; k < W; k++) h = h * 31 + p[k];
  return h;
}
__device__ __noinline__ u32 byteAt(const void* p, u32 k) {
  return static_cast<const unsigned char*>(p)[k];
}
__device__ __noinline__ u32 space(const void* p) {
  return (__isGlobal(p) ? 1 : 0) + (__isShared(p) ? 2 : 0) + (__isLocal(p) ? 4 : 0);
}

__global__ void pointers(u32* global, const u32* in, u32* out) {
  __shared__ u32 shared[N * W];
  __shared__ u32* published[N];
  int t = threadIdx.x;
  u32 v = in[t], local[W];
  for (int k = 0; k < W; k++) {
    local[k] = v + k;
    shared[t * W + k] = v ^ k;
  }
  u32* choices[3] = {global + t * W, shared + t * W, local};
  u32* p = choices[v % 3];
  stir(p, v >> 8);
  out[t] = fold(p);
  out[N + t] = fold(local) + 3 * fold(shared + t * W);
  out[2 * N + t] = space(p);
  out[3 * N + t] = byteAt(p, v >> 4 & 31);
  out[4 * N + t] = fold(v & 64 ? fixed : p);
  published[t] = choices[v >> 5 & 1];  // global or shared, so other threads may follow it
  __syncthreads();
  out[5 * N + t] = fold(published[(t + 17) % N]);
  __syncthreads();
  atomicAdd(published[t / 4] + 1, v);
  __syncthreads();
  out[6 * N + t] = fold(published[t]);
}

__global__ void localArrays(const u32* in, u32* out) {
  int t = threadIdx.x;
  u32 sorted[24], h = 0, g = 0;
  unsigned char counts[5][7] = {};
  for (int n = 0; n < 24; n++) {
    u32 v = in[(t + 5 * n) % N];
    int k = n;
    for (; k > 0 && sorted[k - 1] > v; k--) sorted[k] = sorted[k - 1];
    sorted[k] = v;
    counts[v % 5][v % 7]++;
  }
  for (int n = 0; n < 24; n++) h = h * 33 + sorted[n];
  for (int n = 0; n < 35; n++) g = g * 33 + counts[n / 7][n % 7];
  out[t] = h;
  out[N + t] = g;
}

int main() {
  Buffer<u32> in(lcg.draw<u32>(N, ~0u)), global(lcg.draw<u32>(N * W, ~0u)), a(7 * N), b(2 * N);
  pointers<<<1, N>>>(global.p, in.p, a.p);
  localArrays<<<1, N>>>(in.p, b.p);
  FINISH();
  showRows({"chosen array", "local and shared arrays", "space predicates", "byte access",
            "constant or other", "pointer from another thread", "generic atomic"},
           a.get());
  showRows({"global array"}, global.get());
  showRows({"local insertion sort", "local byte histogram"}, b.get());
}
