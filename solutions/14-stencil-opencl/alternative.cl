// With work-groups of its own shape, which share a patch of one plane in local memory.
#define SIDE 16

__kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1))) void jacobiStep(
    __global const float* from, __global float* to, int nx, int ny, int nz, float c0, float c1) {
  __local float tile[SIDE + 2][SIDE + 2];
  const int z = get_global_id(2);
  const int plane = nx * ny;

  const int left = get_group_id(0) * SIDE - 1;
  const int top = get_group_id(1) * SIDE - 1;
  for (int row = get_local_id(1); row < SIDE + 2; row += SIDE) {
    for (int column = get_local_id(0); column < SIDE + 2; column += SIDE) {
      tile[row][column] =
          from[clamp(left + column, 0, nx - 1) + nx * clamp(top + row, 0, ny - 1) + plane * z];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);  // Every work-item must get here, so none has returned yet.

  const int u = get_local_id(0) + 1;
  const int v = get_local_id(1) + 1;
  const int3 cell = (int3)(left + u, top + v, z);
  const int3 sides = (int3)(nx, ny, nz);
  if (any(cell >= sides)) return;

  const int i = cell.x + nx * cell.y + plane * z;
  float value = tile[v][u];
  if (all(cell > 0 && cell < sides - 1)) {
    const float inPlane = tile[v][u - 1] + tile[v][u + 1] + tile[v - 1][u] + tile[v + 1][u];
    value = fma(c1, inPlane + from[i - plane] + from[i + plane], -c0 * value);
  }
  to[i] = value;
}
