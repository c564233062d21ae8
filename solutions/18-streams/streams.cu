#include "course.h"

constexpr int kMaxDegree = 63;
constexpr unsigned kBlock = 256;
constexpr int kStreams = 4;
constexpr int kChunks = 8;

__constant__ float deviceCoefficients[kMaxDegree + 1];

// y[i] = the polynomial in deviceCoefficients at x[i], for i in [0, n). Both are device pointers.
__global__ void horner(int degree, const float* x, float* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * kBlock + threadIdx.x;
  if (i >= n) return;
  const float point = x[i];
  float value = deviceCoefficients[degree];
  for (int k = degree - 1; k >= 0; --k) value = value * point + deviceCoefficients[k];
  y[i] = value;
}

// y[i] = the sum of coefficients[k] * x[i]^k over k in [0, degree], for i in [0, n).
// All three are HOST pointers: x and y are pinned, and coefficients is not. n is any length from 1,
// even less than kChunks. y must be complete on return. Copy x to the device and y back, in
// chunks that can overlap when n is a million or more.
void evaluatePolynomial(const float* coefficients, int degree, const float* x, float* y, size_t n) {
  // BEGIN SOLUTION: Send the coefficients, allocate the device's arrays and create the streams.

  // This goes in the default stream, which streams from cudaStreamCreate wait for.
  CUDA_CHECK(cudaMemcpyToSymbol(deviceCoefficients, coefficients, (degree + 1) * sizeof(float)));
  float *deviceX, *deviceY;
  CUDA_CHECK(cudaMalloc(&deviceX, n * sizeof(float)));
  CUDA_CHECK(cudaMalloc(&deviceY, n * sizeof(float)));
  cudaStream_t streams[kStreams];
  for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));
  // END SOLUTION

  // BEGIN SOLUTION: For each chunk, issue its copy in, its kernel and its copy out, so that they
  // run in that order, but the chunks need not wait for each other.
  const size_t chunkSize = (n + kChunks - 1) / kChunks;
  for (size_t chunk = 0, start = 0; start < n; ++chunk, start += chunkSize) {
    const size_t count = min(chunkSize, n - start);
    const size_t bytes = count * sizeof(float);
    const unsigned blocks = (count + kBlock - 1) / kBlock;
    float* chunkX = deviceX + start;
    float* chunkY = deviceY + start;

    const cudaStream_t stream = streams[chunk % kStreams];
    CUDA_CHECK(cudaMemcpyAsync(chunkX, x + start, bytes, cudaMemcpyHostToDevice, stream));
    horner<<<blocks, kBlock, 0, stream>>>(degree, chunkX, chunkY, count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpyAsync(y + start, chunkY, bytes, cudaMemcpyDeviceToHost, stream));
  }
  // END SOLUTION

  // BEGIN SOLUTION: Wait for the results, and release all that you made.
  for (const cudaStream_t stream : streams) {
    CUDA_CHECK(cudaStreamSynchronize(stream));
    CUDA_CHECK(cudaStreamDestroy(stream));
  }
  CUDA_CHECK(cudaFree(deviceX));
  CUDA_CHECK(cudaFree(deviceY));
  // END SOLUTION
}
