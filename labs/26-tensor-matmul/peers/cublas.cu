#include <cuda_fp16.h>

#include "peer_cublas.h"

// cuBLAS stores column after column, so it sees each matrix transposed: c' = b' a'.
void multiply(const void* a, const void* b, cudaDataType type, float* c, int m, int n, int k) {
  const float one = 1;
  const float zero = 0;
  checkCublas(cublasGemmEx(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, type, n, a, type,
                           k, &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void registerMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply(a, b, CUDA_R_32F, c, m, n, k);
}

void tensorMatmul(const __half* a, const __half* b, float* c, int m, int n, int k) {
  multiply(a, b, CUDA_R_16F, c, m, n, k);
}
