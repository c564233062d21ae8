// Two sweeps of a 7-point stencil on a 128x128x32 grid, one thread per cell:
// dominated by global loads. Power-of-two weights keep every result exact.
#include "../workload.h"

constexpr int NX = 128, NY = 128, NZ = 32 * SCALE;
constexpr int PLANE = NX * NY;

__global__ void stencil(int nx, int ny, int nz, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  int plane = nx * ny;
  int i = z * plane + y * nx + x;
  float v = in[i];
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1)
    v = 0.25f * v +
        0.125f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane]);
  out[i] = v;
}

std::vector<float> sweep(const std::vector<float>& in) {
  return generate<float>(in.size(), [&](int i) {
    const auto inside = [](int at, int extent) { return at > 0 && at < extent - 1; };
    if (!inside(i % NX, NX) || !inside(i / NX % NY, NY) || !inside(i / PLANE, NZ)) return in[i];
    return 0.25f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - NX] + in[i + NX] +
                                     in[i - PLANE] + in[i + PLANE]);
  });
}

int main() {
  const auto start = generate<float>(PLANE * NZ, [](int i) { return i % 97; });
  const DeviceArray<float> grid(start), scratch(start.size());
  const dim3 blocks(NX / 32, NY / 4, NZ / 2), threads(32, 4, 2);
  timeKernels([&] {
    stencil<<<blocks, threads>>>(NX, NY, NZ, grid, scratch);
    stencil<<<blocks, threads>>>(NX, NY, NZ, scratch, grid);
  });
  const auto expected = sweep(sweep(start));
  return verdict(grid, [&](int i) { return expected[i]; });
}
