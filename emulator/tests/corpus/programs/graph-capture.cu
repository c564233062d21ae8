// A graph captured from two streams (fork and join) and replayed with new input each time.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#define CHECK(...)                                             \
  do {                                                         \
    cudaError_t e_ = (__VA_ARGS__);                            \
    if (e_ != cudaSuccess) {                                   \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); \
      exit(1);                                                 \
    }                                                          \
  } while (0)
#define FINISH()                    \
  do {                              \
    CHECK(cudaGetLastError());      \
    CHECK(cudaDeviceSynchronize()); \
  } while (0)
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;
using std::vector;
static u32 lcg() {
  static u64 s = 2253;
  s = s * 6364136223846793005ull + 1442695040888963407ull;
  return u32(s >> 32);
}
template <class T>
vector<T> draw(size_t n, u32 mask) {
  vector<T> v(n);
  for (T& x : v) x = T(lcg() & mask);
  return v;
}
static void show(const char* label, const void* p, size_t bytes) {  // FNV-1a
  u64 h = 14695981039346656037ull;
  for (size_t i = 0; i < bytes; i++)
    h = (h ^ static_cast<const unsigned char*>(p)[i]) * 1099511628211ull;
  printf("%s: %016llx\n", label, h);
}
template <class T>
void showRows(const vector<const char*>& labels, const vector<T>& v) {  // one equal share per label
  for (size_t k = 0, n = v.size() / labels.size(); k < labels.size(); k++)
    show(labels[k], &v[k * n], n * sizeof(T));
}
template <class T>
struct Buffer {  // device array: a copy of a vector, or zeros
  T* p;
  size_t n, bytes;
  explicit Buffer(const vector<T>& h) : n(h.size()), bytes(n * sizeof(T)) {
    CHECK(cudaMalloc(&p, bytes));
    CHECK(cudaMemcpy(p, h.data(), bytes, cudaMemcpyHostToDevice));
  }
  explicit Buffer(size_t count) : Buffer(vector<T>(count)) {}
  ~Buffer() { CHECK(cudaFree(p)); }
  vector<T> get() const {
    vector<T> h(n);
    CHECK(cudaMemcpy(h.data(), p, bytes, cudaMemcpyDeviceToHost));
    return h;
  }
};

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
  Buffer<u32> in(N), scaled(N), bins(N), total(draw<u32>(N, 0xff));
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
