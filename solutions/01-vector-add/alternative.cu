// With one allocation, an addition in place, and a fixed grid that strides over the elements.
#include "course.h"

__global__ void accumulate(float* total, const float* term, int n) {
  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) total[i] += term[i];
}

void vectorAdd(const float* a, const float* b, float* sum, int n) {
  const size_t bytes = n * sizeof(float);
  float* both = nullptr;
  if (cudaMalloc(&both, 2 * bytes) != cudaSuccess) {
    fprintf(stderr, "no room on the device for %d elements\n", n);
    return;
  }
  CUDA_CHECK(cudaMemcpy(both, a, bytes, cudaMemcpyDefault));
  CUDA_CHECK(cudaMemcpy(both + n, b, bytes, cudaMemcpyDefault));
  accumulate<<<32, 128>>>(both, both + n, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(sum, both, bytes, cudaMemcpyDefault));
  CUDA_CHECK(cudaFree(both));
}
