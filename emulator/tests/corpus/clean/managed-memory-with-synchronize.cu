#include <cuda_runtime.h>
#include <cstdio>

const int N = 300;

struct Vector {
  int length;
  float* values;
};

__global__ void twice(Vector* vector) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < vector->length) vector->values[i] *= 2.0f;
}

int main() {
  Vector* vector;
  cudaMallocManaged(&vector, sizeof(Vector));
  cudaMallocManaged(&vector->values, N * sizeof(float));
  vector->length = N;
  for (int i = 0; i < N; i++) vector->values[i] = i;
  twice<<<(N + 127) / 128, 128>>>(vector);
  cudaDeviceSynchronize();
  for (int i = 0; i < N; i++) vector->values[i] += 1.0f;
  twice<<<(N + 127) / 128, 128>>>(vector);
  cudaDeviceSynchronize();
  bool good = true;
  for (int i = 0; i < N; i++)
    if (vector->values[i] != 4.0f * i + 2.0f) good = false;
  cudaFree(vector->values);
  cudaFree(vector);
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
