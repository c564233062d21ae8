// Dynamic shared memory above 48 KB (opt-in), next to static shared memory and carved into several
// arrays.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2907};

constexpr int THREADS = 256, BLOCKS = 2, N = THREADS * BLOCKS;
extern __shared__ __align__(16) unsigned char pool[];

__global__ void scatterGather(const u32* in, u32* out, int words) {
  __shared__ u32 salt[THREADS];
  u32* s = reinterpret_cast<u32*>(pool);
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  u32 v = in[i], h = 0;
  salt[t] = v;
  for (int k = t; k < words; k += THREADS) s[k] = v * 2654435761u + k;
  __syncthreads();
  for (int k = t; k < words; k += THREADS) h = h * 31 + s[words - 1 - k];
  out[i] = h;
  out[N + i] = s[v % words] ^ salt[THREADS - 1 - t];
}

__global__ void carved(const u32* in, u32* out,
                       int count) {  // count doubles, then count ints, then count bytes
  double* d = reinterpret_cast<double*>(pool);
  int* w = reinterpret_cast<int*>(d + count);
  unsigned char* b = reinterpret_cast<unsigned char*>(w + count);
  int t = threadIdx.x, i = blockIdx.x * THREADS + t;
  u32 v = in[i], h = 0;
  for (int k = t; k < count; k += THREADS) {
    d[k] = v >> 4;
    w[k] = k - int(v & 0xffff);
    b[k] = (unsigned char)(v + k);
  }
  __syncthreads();
  for (int k = count - 1 - t; k >= 0; k -= THREADS) h = h * 33 + u32(d[k]) + u32(w[k]) + b[k];
  out[i] = h;
}

int main() {
  Buffer<u32> in(lcg.draw<u32>(N, ~0u)), out(2 * N), mixed(N);
  scatterGather<<<BLOCKS, THREADS, 4096>>>(in.p, out.p, 1024);
  FINISH();
  showRows({"4 KB reversed", "4 KB gathered"}, out.get());
  CHECK(
      cudaFuncSetAttribute(scatterGather, cudaFuncAttributeMaxDynamicSharedMemorySize, 80 * 1024));
  scatterGather<<<BLOCKS, THREADS, 80 * 1024>>>(in.p, out.p, 20 * 1024);
  FINISH();
  showRows({"80 KB reversed", "80 KB gathered"}, out.get());
  CHECK(cudaFuncSetAttribute(carved, cudaFuncAttributeMaxDynamicSharedMemorySize, 13 * 5000));
  CHECK(cudaFuncSetAttribute(carved, cudaFuncAttributePreferredSharedMemoryCarveout,
                             cudaSharedmemCarveoutMaxShared));
  carved<<<BLOCKS, THREADS, 13 * 5000>>>(in.p, mixed.p, 5000);
  FINISH();
  showRows({"65000 bytes in three arrays"}, mixed.get());
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, scatterGather));
  printf("static bytes %zu, dynamic limit %d\n", attributes.sharedSizeBytes,
         attributes.maxDynamicSharedSizeBytes);
}
