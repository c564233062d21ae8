#include "course.h"

constexpr int kBlock = 256;
constexpr int kLanes = 32;  // Threads that share a row: a power of two, up to a warp.

// Each group of kLanes neighbouring threads computes one element of y.
__global__ void multiplyRows(const int32_t* rowStarts, const int32_t* columns, const float* values,
                             const float* x, float* y, int rows) {
  // YOUR CODE HERE: Share the row's entries among the lanes, combine their sums, and store the
  // total.
}

// y = A * x, for a rows x cols matrix A in CSR form: row r has the entries j in
// [rowStarts[r], rowStarts[r + 1]), and entry j is values[j], in column columns[j].
// All five are device pointers. Rows may be empty or very long. y arrives uninitialised.
void spmv(const int32_t* rowStarts, const int32_t* columns, const float* values, const float* x,
          float* y, int rows, int cols, int nonzeros) {
  // YOUR CODE HERE: Launch enough threads for every row.
}
