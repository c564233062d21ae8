// One step, from the grid `from` to the grid `to`, which arrives uninitialised. Each interior cell
// becomes c1 * (the sum of its six neighbours) - c0 * (itself); the cells on the faces are copied.
// Cell (x, y, z) is at x + nx * (y + ny * z), and each side is from 1 to 2048.
//
// host.cpp launches one work-item a cell, in three dimensions, rounded up to whole work-groups of
// 32 x 4 x 2. It finds the kernel by its name, and sets the parameters in this order.
__kernel void jacobiStep(__global const float* from, __global float* to, int nx, int ny, int nz,
                         float c0, float c1) {
  // YOUR CODE HERE: Find this work-item's cell, if it has one, and store its new value.
}
