// Streams ordered by events, pinned and mapped host memory, host functions and stream-ordered
// allocation.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2395};

constexpr int N = 1024, HALF = N / 2;
constexpr size_t BYTES = N * sizeof(u32);

__global__ void affine(u32* p, u32 m, u32 a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  p[i] = p[i] * m + a;
}
__global__ void addReversed(const u32* in, u32* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] += in[N - 1 - i];
}
struct Summary {
  const u32* data;
  u64 sum;
};
static void CUDART_CB summarise(void* p) {
  Summary* s = static_cast<Summary*>(p);
  for (int i = 0; i < N; i++) s->sum += s->data[i];
}

int main() {
  cudaStream_t first, second;
  cudaEvent_t start, stop, ready;
  CHECK(cudaStreamCreate(&first));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));
  u32 *pinned, *mapped, *mappedOnDevice, *device, *scratch;
  CHECK(cudaMallocHost(&pinned, BYTES));
  CHECK(cudaHostAlloc(&mapped, BYTES, cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer(&mappedOnDevice, mapped, 0));
  CHECK(cudaMalloc(&device, BYTES));
  for (int i = 0; i < N; i++) {
    pinned[i] = lcg();
    mapped[i] = lcg();
  }

  CHECK(cudaEventRecord(start, first));
  for (int k = 0; k < 2; k++) {
    cudaStream_t s = k ? second : first;
    CHECK(cudaMemcpyAsync(device + k * HALF, pinned + k * HALF, BYTES / 2, cudaMemcpyHostToDevice,
                          s));
    affine<<<HALF / 128, 128, 0, s>>>(device + k * HALF, 3 + 2 * k, 11);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(pinned + k * HALF, device + k * HALF, BYTES / 2, cudaMemcpyDeviceToHost,
                          s));
  }
  CHECK(cudaStreamSynchronize(first));
  CHECK(cudaStreamSynchronize(second));
  show("two independent streams", pinned, BYTES);

  affine<<<N / 128, 128, 0, second>>>(device, 7, 1);
  CHECK(cudaGetLastError());
  CHECK(cudaEventRecord(ready, second));
  CHECK(cudaStreamWaitEvent(first, ready));
  CHECK(cudaMallocAsync(&scratch, BYTES, first));
  CHECK(cudaMemsetAsync(scratch, 0x21, BYTES, first));
  addReversed<<<N / 128, 128, 0, first>>>(device, scratch);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpyAsync(pinned, scratch, BYTES, cudaMemcpyDefault, first));
  CHECK(cudaFreeAsync(scratch, first));
  Summary summary = {pinned, 0};
  CHECK(cudaLaunchHostFunc(first, summarise, &summary));
  CHECK(cudaEventRecord(stop, first));
  CHECK(cudaEventSynchronize(stop));
  CHECK(cudaStreamSynchronize(first));
  show("event wait and stream-ordered allocation", pinned, BYTES);
  printf("host function sum: %llu\n", summary.sum);
  float ms = -1;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  printf("elapsed time is not negative: %d\n", ms >= 0);
  printf("finished event: %s\n", cudaGetErrorName(cudaEventQuery(stop)));
  printf("idle stream: %s\n", cudaGetErrorName(cudaStreamQuery(first)));

  affine<<<N / 128, 128, 0, first>>>(device, 9,
                                     2);  // the default stream waits for this blocking stream
  addReversed<<<N / 128, 128>>>(device, mappedOnDevice);
  FINISH();
  show("mapped memory after default-stream ordering", mapped, BYTES);
  cudaPointerAttributes onHost, onDevice;
  CHECK(cudaPointerGetAttributes(&onHost, pinned));
  CHECK(cudaPointerGetAttributes(&onDevice, device + 5));
  printf("memory types: pinned %d, device %d\n", int(onHost.type), int(onDevice.type));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  CHECK(cudaEventDestroy(ready));
  CHECK(cudaStreamDestroy(first));
  CHECK(cudaStreamDestroy(second));
  CHECK(cudaFreeHost(pinned));
  CHECK(cudaFreeHost(mapped));
  CHECK(cudaFree(device));
}
