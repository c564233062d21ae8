// Variables of every kind that the DWARF of -G describes.

struct Particle {
  int id;
  float position[3];
  char tag;
};
struct Opaque;
using Row = float[3];

__device__ int table[4] = {1, 2, 3, 4};
__device__ int* second = &table[1];
__constant__ Row weights[2] = {{1, 2, 3}, {4, 5, 6}};
extern __shared__ double spill[];

__device__ __noinline__ void keep(const void* pointer) { asm volatile("" ::"l"(pointer)); }

__device__ __forceinline__ void inlined() {
  float window[5];
  keep(window);
}

extern "C" __global__ void sample(const float* __restrict__ in, Particle* out, int, Opaque* handle,
                                  Row* rows) {
  __shared__ float tile[16][17];
  Particle particle;
  if (in[0] > 0) {
    short inner[6];
    keep(inner);
  } else {
    char other[9];
    keep(other);
  }
  inlined();
  inlined();
  keep(tile);
  keep(&particle);
  keep(spill);
  keep(weights);
  keep(second);
}
