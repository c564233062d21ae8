// errs on purpose
// Deliberate API mistakes: the code each one returns, and how long the last error is remembered.
#include <cmath>
#include <cstring>

#include "../harness.h"

__global__ void increment(int* p) { atomicAdd(p, 1); }
__global__ void __launch_bounds__(64) bounded(int* p) { atomicAdd(p, 1); }

static void afterLaunch(const char* label) {
  cudaError_t peek = cudaPeekAtLastError(), sync = cudaDeviceSynchronize();
  cudaError_t get = cudaGetLastError(), again = cudaGetLastError();
  printf("%s: peek %s, synchronize %s, get %s, get again %s\n", label, cudaGetErrorName(peek),
         cudaGetErrorName(sync), cudaGetErrorName(get), cudaGetErrorName(again));
}
static void afterCall(const char* label, cudaError_t result) {
  cudaError_t get = cudaGetLastError(), again = cudaGetLastError();
  printf("%s: returned %s (%d, %s), get %s, get again %s\n", label, cudaGetErrorName(result),
         int(result), cudaGetErrorString(result), cudaGetErrorName(get), cudaGetErrorName(again));
}

int main() {
  int *counter, *spare, host[16] = {};
  CHECK(cudaMalloc(&counter, sizeof host));
  CHECK(cudaMemset(counter, 0, sizeof host));
  increment<<<1, 32>>>(counter);
  afterLaunch("valid launch");
  increment<<<1, 1025>>>(counter);
  afterLaunch("1025 threads");
  increment<<<1, dim3(32, 32, 2)>>>(counter);
  afterLaunch("32x32x2 threads");
  increment<<<1, dim3(1, 1, 65)>>>(counter);
  afterLaunch("block depth 65");
  increment<<<0, 32>>>(counter);
  afterLaunch("empty grid");
  increment<<<1, 0>>>(counter);
  afterLaunch("empty block");
  increment<<<dim3(1, 65536), 1>>>(counter);
  afterLaunch("grid height 65536");
  increment<<<1, 32, 64 * 1024>>>(counter);
  afterLaunch("64 KB shared without opt-in");
  bounded<<<1, 128>>>(counter);
  afterLaunch("above the launch bounds");
  increment<<<1, 2048>>>(counter);
  increment<<<1, 5>>>(counter);
  afterLaunch("bad launch, then a good one");

  afterCall("free of null", cudaFree(nullptr));
  afterCall("free of a host pointer", cudaFree(host));
  CHECK(cudaMalloc(&spare, 4096));
  afterCall("free of an interior pointer", cudaFree(spare + 64));
  afterCall("cudaFreeHost of device memory", cudaFreeHost(spare));
  afterCall("first free", cudaFree(spare));
  afterCall("second free", cudaFree(spare));
  void* huge = nullptr;
  afterCall("allocation of 2^50 bytes", cudaMalloc(&huge, size_t(1) << 50));
  afterCall("copy to null", cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  afterCall("unknown copy kind", cudaMemcpy(counter, host, 4, cudaMemcpyKind(7)));
  afterCall("pitch below width", cudaMemcpy2D(counter, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  afterCall("device 9999", cudaSetDevice(9999));
  afterCall("1 MB shared opt-in",
            cudaFuncSetAttribute(increment, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  cudaEvent_t event;
  float ms;
  CHECK(cudaEventCreate(&event));
  afterCall("time of an unrecorded event", cudaEventElapsedTime(&ms, event, event));
  CHECK(cudaEventDestroy(event));
  cudaError_t older = cudaSetDevice(9999), newer = cudaFree(host), kept = cudaGetLastError();
  printf("%s then %s leaves %s\n", cudaGetErrorName(older), cudaGetErrorName(newer),
         cudaGetErrorName(kept));

  increment<<<2, 50>>>(counter);
  afterLaunch("valid launch at the end");
  CHECK(cudaMemcpy(host, counter, sizeof host, cudaMemcpyDeviceToHost));
  printf("threads that ran: %d\n", host[0]);
  CHECK(cudaFree(counter));
}
