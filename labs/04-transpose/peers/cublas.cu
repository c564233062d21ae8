#include "peer_cublas.h"

// cuBLAS stores column after column, so to it `in` has `cols` rows.
void transpose(const float* in, float* out, int rows, int cols) {
  const float one = 1;
  const float zero = 0;
  checkCublas(cublasSgeam(cublas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, in, cols, &zero,
                          out, rows, out, rows));
}
