#include "course.h"

// One step, from the grid `from` to the grid `to`.
__global__ void jacobiStep(const float* from, float* to, int nx, int ny, int nz, float c0,
                           float c1) {
  // YOUR CODE HERE: Compute this thread's cells. Start with one cell a thread; when that passes,
  // make it load less.
}

// out = the grid `in` after `steps` steps, at least one. In a step, each interior cell becomes
// c1 * (the sum of its six neighbours) - c0 * (itself), and the cells on the faces stay as they
// are. Cell (x, y, z) is at x + nx * (y + ny * z), and each side is from 1 to 2048. All three are
// device pointers. `out` and `scratch` arrive uninitialised, faces included; `in` must not change.
void stencil(const float* in, float* out, float* scratch, int nx, int ny, int nz, int steps,
             float c0, float c1) {
  // YOUR CODE HERE: Launch the steps, so that each reads what the one before wrote and the last
  // writes `out`.
}
