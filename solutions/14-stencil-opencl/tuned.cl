// Two kernels: jacobiTwoSteps does two steps in one trip through memory, and jacobiStep does the
// odd one.
//
// For a single step, one cell for each work-item keeps too few bytes in flight. Here a work-item
// takes four cells in each of DEPTH planes. The range still has a work-item for every cell, so most
// groups leave at once; they are large, because starting a group costs the same whatever its size.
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

// For two steps, a group walks up z with a tile of the plane, and the second step follows the first
// one plane behind. Each step spoils a ring of cells at the tile's edge, so tiles overlap.
#define STEPS 2
#define TILE_X 32
#define STRIPS 4  // A work-item has one strip: four neighbours along y, in a float4.
#define OWN_X (TILE_X - 2 * STEPS)
#define OWN_Y (4 * STRIPS - 2 * STEPS)
// A job is one tile through some planes. Short jobs fill the GPU, but each starts 2 * STEPS early.
#define JOBS_WANTED 512
#define FEWEST_PLANES 8

// A tile in local memory has a margin, so that the strips at its edge have neighbours to read.
#define PITCH (TILE_X + 2)
#define TILE_STRIPS ((STRIPS + 2) * PITCH)

float4 loadStrip(__global const float* restrict plane, uint4 i) {
  return (float4)(plane[i.s0], plane[i.s1], plane[i.s2], plane[i.s3]);
}

void storeStrip(float4 strip, __global float* restrict plane, uint4 i, int4 wanted) {
  if (wanted.s0) plane[i.s0] = strip.s0;
  if (wanted.s1) plane[i.s1] = strip.s1;
  if (wanted.s2) plane[i.s2] = strip.s2;
  if (wanted.s3) plane[i.s3] = strip.s3;
}

// For each cell of the strip, the sum of its four neighbours in the plane.
float4 sumAround(float4 strip, __local const float4* inTile) {
  return inTile[-1] + inTile[1] + (float4)(inTile[-PITCH].s3, strip.s012) +
         (float4)(strip.s123, inTile[PITCH].s0);
}

// Computes the planes from firstZ up to endZ, of the tile whose own cells begin at `corner`.
void walkUp(__global const float* restrict from, __global float* restrict to, __local float4* tiles,
            int nx, int ny, int nz, int2 corner, int firstZ, int endZ, float c0, float c1) {
  const int u = get_local_id(0), v = get_local_id(1);
  const int x = corner.x - STEPS + u;
  const int4 y = corner.y - STEPS + 4 * v + (int4)(0, 1, 2, 3);
  const int4 inner = y > 0 && y < ny - 1 && (int4)(x > 0 && x < nx - 1);
  const int4 own = y >= corner.y && y < min(corner.y + OWN_Y, ny) &&
                   (int4)(x >= corner.x && x < min(corner.x + OWN_X, nx));
  // Beyond the grid, the nearest cell stands in. Only faces, which never change, lie next to those.
  const uint4 i = convert_uint4(clamp(x, 0, nx - 1) + nx * clamp(y, 0, ny - 1));
  const int plane = nx * ny;
  __local float4* inTiles = tiles + (v + 1) * PITCH + u + 1;

  // When plane z arrives, centre[s] is plane z - s - 1 after s steps.
  float4 below[STEPS], centre[STEPS];
  for (int s = 0; s < STEPS; ++s) below[s] = centre[s] = 0.0f;
  float4 arriving = loadStrip(from + plane * max(firstZ - STEPS, 0), i);
  for (int z = firstZ - STEPS; z < endZ + STEPS; ++z) {
    float4 above = arriving;
    arriving = loadStrip(from + plane * clamp(z + 1, 0, nz - 1), i);  // It travels meanwhile.
    for (int s = 0; s < STEPS; ++s) inTiles[s * TILE_STRIPS] = centre[s];
    barrier(CLK_LOCAL_MEM_FENCE);  // The tiles are whole.

    for (int s = 0; s < STEPS; ++s) {
      const float4 sum = below[s] + above + sumAround(centre[s], inTiles + s * TILE_STRIPS);
      const float4 next = inner ? c1 * sum - c0 * centre[s] : centre[s];
      const bool isFace = z - s - 1 == 0 || z - s - 1 == nz - 1;
      below[s] = centre[s];
      centre[s] = above;
      above = isFace ? below[s] : next;
    }
    if (z - STEPS >= firstZ) storeStrip(above, to + plane * (z - STEPS), i, own);
    barrier(CLK_LOCAL_MEM_FENCE);  // They have been read.
  }
}

int dividedUp(int total, int part) { return (total + part - 1) / part; }

__kernel __attribute__((reqd_work_group_size(TILE_X, STRIPS, 1))) void jacobiTwoSteps(
    __global const float* restrict from, __global float* restrict to, int nx, int ny, int nz,
    float c0, float c1) {
  __local float4 tiles[STEPS * TILE_STRIPS];
  const int groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2);
  const int group =
      get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
  const int across = dividedUp(nx, OWN_X);
  const int inPlane = across * dividedUp(ny, OWN_Y);
  const int depth = max(dividedUp(nz, dividedUp(JOBS_WANTED, inPlane)), FEWEST_PLANES);

  for (int job = group; job < inPlane * dividedUp(nz, depth); job += groups) {
    const int2 corner = (int2)(job % across * OWN_X, job % inPlane / across * OWN_Y);
    const int firstZ = job / inPlane * depth;
    walkUp(from, to, tiles, nx, ny, nz, corner, firstZ, min(firstZ + depth, nz), c0, c1);
  }
}
