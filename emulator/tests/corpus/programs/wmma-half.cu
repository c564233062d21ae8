// 16x16x16 half-precision matrix fragments on small integers, so every product and sum is exact.
#include <cuda_fp16.h>
#include <mma.h>
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{1812};

using namespace nvcuda;

constexpr int S = 32;  // the matrices are S x S; each of four warps makes one 16 x 16 tile
__device__ int offset(wmma::row_major*, int row, int column) { return row * S + column; }
__device__ int offset(wmma::col_major*, int row, int column) { return column * S + row; }

template <class LayoutA, class LayoutB, class T>
__global__ void multiply(const half* a, const half* b, T* c, bool accumulate,
                         wmma::layout_t layoutC) {
  __shared__ __align__(32) half sharedB[S * S];
  for (int i = threadIdx.x; i < S * S; i += blockDim.x) sharedB[i] = b[i];
  __syncthreads();
  int warp = threadIdx.x / 32, row = warp / 2 * 16, column = warp % 2 * 16;
  T* tile = c + (layoutC == wmma::mem_row_major ? row * S + column : column * S + row);
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, LayoutA> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, LayoutB> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, T> sum;
  if (accumulate)
    wmma::load_matrix_sync(sum, tile, S, layoutC);
  else
    wmma::fill_fragment(sum, T(1.f));
  for (int k = 0; k < S; k += 16) {
    wmma::load_matrix_sync(fa, a + offset((LayoutA*)nullptr, row, k), S);
    wmma::load_matrix_sync(fb, sharedB + offset((LayoutB*)nullptr, k, column), S);
    wmma::mma_sync(sum, fa, fb, sum);
  }
  if (accumulate)
    for (int i = 0; i < sum.num_elements; i++) sum.x[i] = sum.x[i] * T(2.f);
  wmma::store_matrix_sync(tile, sum, S, layoutC);
}

template <class T>
vector<T> smallIntegers() {
  vector<T> v(S * S);
  for (T& x : v) x = T(float(int(lcg() % 9) - 4));
  return v;
}

template <class LayoutA, class LayoutB, class T>
void test(const char* label, bool accumulate, wmma::layout_t layoutC) {
  Buffer<half> a(smallIntegers<half>()), b(smallIntegers<half>());
  Buffer<T> c(smallIntegers<T>());
  multiply<LayoutA, LayoutB, T><<<1, 128>>>(a.p, b.p, c.p, accumulate, layoutC);
  FINISH();
  vector<float> result;
  for (T x : c.get())
    result.push_back(float(x) == 0 ? 0.f : float(x));  // the sign of a zero sum is not specified
  printf("corners %g %g, ", result[0], result[S * S - 1]);
  show(label, result.data(), result.size() * sizeof(float));
}

int main() {
  using Row = wmma::row_major;
  using Column = wmma::col_major;
  test<Row, Row, float>("row x row, float", false, wmma::mem_row_major);
  test<Row, Column, float>("row x column, float, loaded and scaled", true, wmma::mem_row_major);
  test<Column, Row, float>("column x row, float, column-major result", true, wmma::mem_col_major);
  test<Column, Column, half>("column x column, half", false, wmma::mem_col_major);
  test<Row, Column, half>("row x column, half, loaded and scaled", true, wmma::mem_row_major);
}
