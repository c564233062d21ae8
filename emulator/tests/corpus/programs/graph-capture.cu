// A graph captured from two streams (fork and join) and replayed with new input each time.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2253};

constexpr int N = 512;
constexpr size_t BYTES = N * sizeof(u32);

__global__ void affine(const u32* in, u32* out, u32 factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] * factor + i;
}
__global__ void histogram(const u32* in, u32* bins) {
  atomicAdd(&bins[in[blockIdx.x * blockDim.x + threadIdx.x] % N], 1u);
}
__global__ void combine(const u32* a, const u32* b, u32* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  total[i] = total[i] * 3 + a[N - 1 - i] + b[i];
}

int main() {
  Buffer<u32> in(N), scaled(N), bins(N), total(lcg.draw<u32>(N, 0xff));
  u32 *input, *output, factor = 7;
  CHECK(cudaMallocHost(&input, BYTES));
  CHECK(cudaMallocHost(&output, BYTES));
  memset(input, 0, BYTES);
  memset(output, 0, BYTES);
  cudaStream_t origin, side;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamCaptureStatus during, after;
  CHECK(cudaStreamCreate(&origin));
  CHECK(cudaStreamCreate(&side));
  CHECK(cudaEventCreateWithFlags(&fork, cudaEventDisableTiming));
  CHECK(cudaEventCreateWithFlags(&join, cudaEventDisableTiming));
  FINISH();

  CHECK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemcpyAsync(in.p, input, BYTES, cudaMemcpyHostToDevice, origin));
  CHECK(cudaEventRecord(fork, origin));
  CHECK(cudaStreamWaitEvent(side, fork));
  affine<<<N / 128, 128, 0, origin>>>(in.p, scaled.p, factor);
  CHECK(cudaGetLastError());
  factor = 1000;  // the captured launch keeps the old value
  CHECK(cudaMemsetAsync(bins.p, 0, BYTES, side));
  histogram<<<N / 64, 64, 0, side>>>(in.p, bins.p);
  CHECK(cudaGetLastError());
  CHECK(cudaStreamIsCapturing(side, &during));
  CHECK(cudaEventRecord(join, side));
  CHECK(cudaStreamWaitEvent(origin, join));
  combine<<<N / 128, 128, 0, origin>>>(scaled.p, bins.p, total.p);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpyAsync(output, total.p, BYTES, cudaMemcpyDeviceToHost, origin));
  CHECK(cudaStreamEndCapture(origin, &graph));
  CHECK(cudaStreamIsCapturing(side, &after));

  size_t nodes = 0;
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  printf("capture status %d then %d, nodes %zu\n", int(during), int(after), nodes);
  showRows({"untouched by capture"}, total.get());
  CHECK(cudaGraphInstantiate(&exec, graph, 0));
  CHECK(cudaGraphDestroy(graph));
  for (const char* label : {"first replay", "second replay", "third replay"}) {
    for (int i = 0; i < N; i++) input[i] = lcg();
    CHECK(cudaGraphLaunch(exec, origin));
    CHECK(cudaStreamSynchronize(origin));
    show(label, output, BYTES);
  }
  CHECK(cudaGraphLaunch(exec, side));
  CHECK(cudaGraphLaunch(exec, side));
  CHECK(cudaStreamSynchronize(side));
  show("two replays on another stream", output, BYTES);
  CHECK(cudaGraphExecDestroy(exec));
  CHECK(cudaEventDestroy(fork));
  CHECK(cudaEventDestroy(join));
  CHECK(cudaStreamDestroy(origin));
  CHECK(cudaStreamDestroy(side));
  CHECK(cudaFreeHost(input));
  CHECK(cudaFreeHost(output));
}
