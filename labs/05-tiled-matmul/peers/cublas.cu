#include "peer_cublas.h"

// cuBLAS stores column after column, so it sees each matrix transposed: c' = b' a'.
void tiledMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
  const float one = 1;
  const float zero = 0;
  checkCublas(
      cublasSgemm(cublas(), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
}
