// Varied kernels in which to compare the debugger's values with cuda-gdb's. A comment that starts
// with "stop" gives a condition, and then what to print. Each stop has a launch of its own.

// clang-format off
#include <cuda_runtime.h>

struct Body {
  float3 place;
  int tags[2];
  double mass;
};

enum Shade { dark, light = 5 };

__constant__ float weights[3] = {0.25F, 0.5F, 0.125F};
__device__ int offsets[4] = {7, -3, 11, 2};

__global__ void saxpy(float a, const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;  // stop threadIdx.x == 50 && blockIdx.x == 1; i; n; a; blockDim.x; gridDim.x
  const float product = a * x[i];
  y[i] = product + 1.0F / (i + 1);  // stop i == 37; product; x[i]; x[i + 1] - x[i]; i % 5; i / 5
}

__global__ void transpose(const float* in, float* out, int side) {
  __shared__ float tile[8][9];
  const int row = blockIdx.y * 8 + threadIdx.y;
  const int column = blockIdx.x * 8 + threadIdx.x;
  tile[threadIdx.y][threadIdx.x] = in[row * side + column];  // stop row == 9 && column == 3; threadIdx.y; blockIdx.y
  __syncthreads();
  const float value = tile[threadIdx.x][threadIdx.y];
  out[row * side + column] = value;  // stop row == 14 && column == 10; value; tile[0][0]; tile[7][2]
}

__global__ void reduce(const float* in, float* out) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x;
  partial[t] = in[t];
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride) {
      partial[t] += partial[t + stride];  // stop t == 3 && stride == 8; partial[t]; partial[t + stride]; t - stride
    }
  }
  if (t == 0) {
    out[0] = partial[0];  // stop t == 0; partial[0]; partial[1]
  }
}

__device__ __noinline__ int fibonacci(int n) {
  if (n < 2) return n;
  const int first = fibonacci(n - 1);
  const int second = fibonacci(n - 2);
  return first + second;  // stop n == 6; first; second; threadIdx.x
}

__device__ __forceinline__ float blend(float low, float high, float share) {
  const float span = high - low;
  return low + share * span;  // stop threadIdx.x == 2; low; high; share; span
}

__global__ void calls(const float* in, float* out) {
  const int t = threadIdx.x;
  const float mixed = blend(in[t], in[t + 9], 0.3F);
  const int count = fibonacci(t + 3);
  out[t] = mixed + count;  // stop t == 1; mixed; count; mixed + count
}

__global__ void records(const float* in, float* out, Body body) {
  const int t = threadIdx.x;
  Body moved = body;
  moved.place.y += in[t];
  moved.tags[1] = t * t;
  const Body* pointer = &moved;
  out[t] = pointer->place.y;  // stop t == 6; moved.place.y; moved.tags[1]; pointer->mass; body.place.z; body.tags[0]
  const float4 four = reinterpret_cast<const float4*>(in)[t];
  int squares[5];
  for (int k = 0; k < 5; ++k) {
    squares[k] = k * k - t;
  }
  out[t] = four.w + squares[t % 5];  // stop t == 9; four.x; four.w; squares[0]; squares[4]
}

__global__ void integers(float* out, long long big) {
  const int t = threadIdx.x;
  const unsigned hash = 2654435761U * (t + 1);
  const short small = static_cast<short>(-300 * t);
  const long long wide = big * (t - 20);
  const Shade shade = t % 2 == 0 ? dark : light;
  out[t] = hash + small + wide + shade;  // stop t == 13; hash; small; wide; shade + 0; hash >> 28; wide / 7
  const double root = sqrt(static_cast<double>(hash));
  const double third = root / 3;
  out[t] = third;  // stop t == 30; root; third; root - third
}

__global__ void diverge(float* out) {
  int value = threadIdx.x + 20;
  int steps = 0;
  while (value != 1) {
    if (value % 2 == 0) {
      value /= 2;  // stop threadIdx.x == 7 && steps >= 40; value
    } else {
      value = 3 * value + 1;  // stop threadIdx.x == 5 && steps == 3; value
    }
    ++steps;
  }
  out[threadIdx.x] = steps;  // stop threadIdx.x == 11; steps; value
}

__global__ void shuffle(const float* in, float* out) {
  float sum = in[threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) {
    const float other = __shfl_xor_sync(0xFFFFFFFF, sum, distance);
    sum += other;  // stop threadIdx.x == 41 && distance == 4; sum; other
  }
  const unsigned votes = __ballot_sync(0xFFFFFFFF, in[threadIdx.x] > 2);
  out[threadIdx.x] = sum + votes;  // stop threadIdx.x == 19; sum; votes
}

template <int kRadius>
__global__ void smooth(const float* in, float* out) {
  const int i = threadIdx.x + 8 * (threadIdx.y + 4 * threadIdx.z) + 4;
  float total = 0;
  for (int k = -kRadius; k <= kRadius; ++k) {
    total += weights[k + kRadius] * in[i + k];  // stop i == 50 && k == 1; total; weights[2]; threadIdx.z
  }
  out[i] = total + offsets[i % 4];  // stop i == 21; total; offsets[1]; offsets[i % 4] * i
}

int main() {
  constexpr int kCount = 256;
  float host[kCount];
  for (int i = 0; i < kCount; ++i) host[i] = static_cast<float>(i * 37 % 101) / 7 - 3;
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  for (int i = 0; i < 2; ++i) saxpy<<<2, 64>>>(2.5F, in, out, 100);
  for (int i = 0; i < 2; ++i) transpose<<<dim3(2, 2), dim3(8, 8)>>>(in, out, 16);
  for (int i = 0; i < 2; ++i) reduce<<<1, 64, 64 * sizeof(float)>>>(in, out);
  for (int i = 0; i < 3; ++i) calls<<<1, 4>>>(in, out);
  for (int i = 0; i < 2; ++i) records<<<1, 16>>>(in, out, {{1, 2, 3.5F}, {-4, 5}, 6.25});
  for (int i = 0; i < 2; ++i) integers<<<1, 32>>>(out, 1LL << 40);
  for (int i = 0; i < 3; ++i) diverge<<<1, 12>>>(out);
  for (int i = 0; i < 2; ++i) shuffle<<<1, 64>>>(in, out);
  for (int i = 0; i < 2; ++i) smooth<1><<<1, dim3(8, 4, 2)>>>(in, out);
  cudaDeviceSynchronize();
  cudaFree(in);
  cudaFree(out);
}
