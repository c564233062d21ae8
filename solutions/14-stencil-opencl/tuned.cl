// host.cpp launches once a step, so the limit is one trip through memory a step. One cell for each
// work-item keeps too few bytes in flight to reach it. Here a work-item takes four cells in each of
// DEPTH planes. The range still has a work-item for every cell, so most groups leave at once; they
// are large, because starting a group costs about the same whatever its size.
#define GROUP_X 32
#define GROUP_Y 16
#define DEPTH 2  // More would take over 32 registers, and so leave room for fewer groups.

// For rows that do not start at multiples of 16 bytes: one cell in each of DEPTH planes.
void stepCells(__global const float* restrict from, __global float* restrict to, int nx, int ny,
               int nz, float c0, float c1) {
  const int x = get_global_id(0), y = get_global_id(1), first = get_global_id(2);
  if (x >= nx || y >= ny) return;
  const int plane = nx * ny;
  const bool inner = x > 0 && x < nx - 1 && y > 0 && y < ny - 1;
  const int start = x + nx * y + plane * first;

  float column[DEPTH + 2];
#pragma unroll
  for (int d = -1; d <= DEPTH; ++d) {
    column[d + 1] = first + d >= 0 && first + d < nz ? from[start + d * plane] : 0.0f;
  }
#pragma unroll
  for (int d = 0; d < DEPTH; ++d) {
    const int z = first + d, i = start + d * plane;
    float next = column[d + 1];
    if (inner && z > 0 && z < nz - 1) {
      const float around = from[i - nx] + from[i + nx] + from[i - 1] + from[i + 1];
      next = c1 * (around + column[d] + column[d + 2]) - c0 * next;
    }
    if (z < nz) to[i] = next;
  }
}

// The same for four cells at a time. A row has `row` such quads.
void stepQuads(__global const float4* restrict from, __global float4* restrict to, int row, int ny,
               int nz, float c0, float c1) {
  const int x = (uint)get_group_id(0) / 4 * GROUP_X + get_local_id(0);
  const int y = get_global_id(1), first = get_global_id(2);
  if (x >= row || y >= ny) return;
  __global const float* cells = (__global const float*)from;

  // The buffers swap after each step, so steps go up and down in turn. Each then starts with the
  // planes that the step before wrote last, which may still be in the cache.
  const bool up = (uintptr_t)from < (uintptr_t)to;
  const int plane = up ? row * ny : -row * ny;
  const int start = x + row * (y + ny * (up ? first : nz - 1 - first));

  float4 column[DEPTH + 2];
#pragma unroll
  for (int d = -1; d <= DEPTH; ++d) {
    column[d + 1] = first + d >= 0 && first + d < nz ? from[start + d * plane] : (float4)(0.0f);
  }
#pragma unroll
  for (int d = 0; d < DEPTH; ++d) {
    const int z = first + d, i = start + d * plane;
    const float4 own = column[d + 1];
    float4 next = own;
    if (y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
      const float4 around = from[i - row] + from[i + row] + (float4)(cells[4 * i - 1], own.xyz) +
                            (float4)(own.yzw, cells[4 * i + 4]);
      next = c1 * (around + column[d] + column[d + 2]) - c0 * own;
    }
    if (x == 0) next.x = own.x;
    if (x == row - 1) next.w = own.w;
    if (z < nz) to[i] = next;
  }
}

__kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void jacobiStep(
    __global const float* restrict from, __global float* restrict to, int nx, int ny, int nz,
    float c0, float c1) {
  if (get_group_id(2) % DEPTH != 0) return;
  if (nx % 4 != 0 || ((uintptr_t)from | (uintptr_t)to) % sizeof(float4) != 0) {
    stepCells(from, to, nx, ny, nz, c0, c1);
  } else if (get_group_id(0) % 4 == 0) {
    stepQuads((__global const float4*)from, (__global float4*)to, nx / 4, ny, nz, c0, c1);
  }
}
