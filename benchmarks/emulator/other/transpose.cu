// Writes columns, so each lane of a store falls in another cache line.
#include "../workload.h"

constexpr int ROWS = 1024 * SCALE;
constexpr int COLS = 1024;

__global__ void transpose(const float* in, float* out) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  out[col * ROWS + row] = in[row * COLS + col];
}

int main() {
  const DeviceArray<float> in(generate<float>(ROWS * COLS, [](int i) { return i % 4093; })),
      out(ROWS * COLS);
  timeKernels([&] { transpose<<<dim3(COLS / 32, ROWS / 8), dim3(32, 8)>>>(in, out); });
  return verdict(out, [](int i) { return (i % ROWS * COLS + i / ROWS) % 4093; });
}
