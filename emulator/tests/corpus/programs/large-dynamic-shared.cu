// Dynamic shared memory above 48 KB (opt-in), next to static shared memory and carved into several
// arrays.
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
  static u64 s = 2907;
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
  Buffer<u32> in(draw<u32>(N, ~0u)), out(2 * N), mixed(N);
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
