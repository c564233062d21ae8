#include <cusparse.h>

#include "peer.h"

void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  fprintf(stderr, "cuSPARSE reports: %s\n", cusparseGetErrorString(status));
  exit(EXIT_FAILURE);
}

void spmv(const int32_t* rowStarts, const int32_t* columns, const float* values, const float* x,
          float* y, int rows, int cols, int nonzeros) {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) check(cusparseCreate(&handle));
  cusparseConstSpMatDescr_t matrix;
  cusparseConstDnVecDescr_t in;
  cusparseDnVecDescr_t out;
  check(cusparseCreateConstCsr(&matrix, rows, cols, nonzeros, rowStarts, columns, values,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               CUDA_R_32F));
  check(cusparseCreateConstDnVec(&in, cols, x, CUDA_R_32F));
  check(cusparseCreateDnVec(&out, rows, y, CUDA_R_32F));

  const float one = 1, zero = 0;
  const auto call = [&](auto function, auto* last) {
    check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out,
                   CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  call(cusparseSpMV, workspace(bytes));

  check(cusparseDestroySpMat(matrix));
  check(cusparseDestroyDnVec(in));
  check(cusparseDestroyDnVec(out));
}
