// __constant__ and __device__ variables, symbol copies, and a small managed allocation.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2813};

constexpr int N = 64;
struct Settings {
  char letter;
  short bias;
  double scale;
  int steps[3];
};
__constant__ int primes[8] = {2, 3, 5, 7, -11, 13};
__constant__ Settings settings = {'q', -300, 0.25, {1, -2, 3}};
__constant__ u32 uploaded[N];
__device__ u64 counter = 0x100000005ull;
__device__ float specials[4] = {-0.f, 1e-40f, 1.5f, -3e38f};
__device__ int zeroed[N], target[4] = {10, 20, 30, 40};
__device__ int* cursor = &target[2];
__device__ const char* message = "symbols";
struct Node {
  Node* next;
  int value;
};

__global__ void readSymbols(int* out) {
  int t = threadIdx.x;
  out[t] = primes[t % 8];
  out[N + t] = settings.letter + settings.bias + int(settings.scale * 64) * settings.steps[t % 3];
  out[2 * N + t] = int(uploaded[N - 1 - t]);
  out[3 * N + t] = __float_as_int(specials[t % 4]);
  out[4 * N + t] = cursor[t % 4 - 2] + message[t % 8];
  zeroed[t] += t;
  atomicAdd(&counter, u64(t));
}
__global__ void walk(const Node* node, int* total) {
  for (int k = 0; k < threadIdx.x && node->next; k++) node = node->next;
  atomicAdd(total, node->value);
}
__global__ void negate(Node* nodes) { nodes[threadIdx.x].value *= -2; }

int main() {
  Buffer<int> out(5 * N);
  readSymbols<<<1, N>>>(out.p);
  FINISH();
  showRows({"constant array", "constant struct", "zero constant", "device floats",
            "pointer initialisers"},
           out.get());
  const int patch[2] = {101, 103};
  const Settings other = {'A', 7, -2., {4, 5, 6}};
  CHECK(cudaMemcpyToSymbol(primes, patch, sizeof patch, 5 * sizeof(int)));
  CHECK(cudaMemcpyToSymbol(settings, &other, sizeof other));
  Buffer<u32> source(lcg.draw<u32>(N, 0xffffff));
  CHECK(cudaMemcpyToSymbol(uploaded, source.p, source.bytes, 0, cudaMemcpyDeviceToDevice));
  void* address;
  size_t size;
  u64 count;
  int tail[2];
  CHECK(cudaGetSymbolAddress(&address, specials));
  CHECK(cudaMemset(address, 0x3f, 8));
  readSymbols<<<1, N>>>(out.p);
  FINISH();
  showRows({"patched array", "replaced struct", "device-to-symbol copy", "set through address",
            "pointers again"},
           out.get());
  CHECK(cudaGetSymbolSize(&size, settings));
  CHECK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  CHECK(cudaMemcpyFromSymbol(tail, zeroed, sizeof tail, (N - 2) * sizeof(int)));
  printf("symbol size %zu, counter %llx, tail %d %d\n", size, count, tail[0], tail[1]);

  Node* nodes;
  int* total;
  CHECK(cudaMallocManaged(&total, sizeof(int)));
  *total = 1000;
  CHECK(cudaMallocManaged(&nodes, 16 * sizeof(Node)));
  for (int i = 0; i < 16; i++)
    nodes[i] = {i == 11 ? nullptr : &nodes[(i + 5) % 16], int(lcg() % 100)};
  walk<<<1, 20>>>(nodes, total);
  negate<<<1, 16>>>(nodes);
  FINISH();
  printf("managed total %d, values %d %d\n", *total, nodes[0].value, nodes[15].value);
  *total = 5;
  nodes[5].value = 9999;
  walk<<<1, 3>>>(nodes, total);
  FINISH();
  printf("managed total after host writes %d\n", *total);
  CHECK(cudaFree(nodes));
  CHECK(cudaFree(total));
}
