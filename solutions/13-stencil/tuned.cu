// Temporal blocking: one trip through memory does up to four steps. A block walks up the z axis
// with a tile of the plane, and the steps follow each other one plane apart, in registers. Each
// step spoils one more ring of cells at the tile's edge, so tiles overlap by that halo.
#include <limits.h>

#include "course.h"

constexpr int kHalo = 4;  // Also the most steps in a launch.
constexpr int kRows = 2;  // A thread's patch is kRows rows of four cells.
constexpr int kBlockX = 16;
constexpr int kMaxBlockY = 32;
constexpr int kTileX = 4 * kBlockX;
static_assert(kHalo % 4 == 0 && 32 % kBlockX == 0, "rows are aligned, and lie within a warp");

struct Grid {
  int nx, ny, nz;
  float c0, c1;
};

struct Patch {
  float4 rows[kRows];
};

// The first and last row of every thread's patch, for the threads before and after it in y.
struct Edges {
  float4 first[kMaxBlockY][kBlockX];
  float4 last[kMaxBlockY][kBlockX];
};

// Plane z of the patch at (x, y), with 0 outside the grid.
// kAligned promises that every row of the grid starts at a multiple of 16 bytes.
template <bool kAligned>
__device__ Patch loadPatch(const float* from, const Grid& grid, int x, int y, int z) {
  Patch patch;
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    const float* at = from + (x + grid.nx * (y + r + grid.ny * z));
    const int room = y + r < grid.ny && z < grid.nz ? grid.nx - x : 0;
    const auto cell = [&](int i) { return i < room ? at[i] : 0.0f; };
    if (kAligned) {
      patch.rows[r] = room > 0 ? *reinterpret_cast<const float4*>(at) : float4{};
    } else {
      patch.rows[r] = {cell(0), cell(1), cell(2), cell(3)};
    }
  }
  return patch;
}

// Whether position `local` of a tile is clear of the halo. The grid's own sides need none.
__device__ bool isOwn(int local, int size, int tile, int tiles) {
  return (local >= kHalo || tile == 0) && (local < size - kHalo || tile == tiles - 1);
}

template <bool kAligned>
__device__ void storePatch(const Patch& patch, float* to, const Grid& grid, int x, int y, int z) {
  const int room = isOwn(4 * threadIdx.x, kTileX, blockIdx.x, gridDim.x) ? grid.nx - x : 0;
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    const bool own = isOwn(kRows * threadIdx.y + r, kRows * blockDim.y, blockIdx.y, gridDim.y);
    if (!own || y + r >= grid.ny || room <= 0) continue;
    float* at = to + (x + grid.nx * (y + r + grid.ny * z));
    const float4 row = patch.rows[r];
    if (kAligned) {
      *reinterpret_cast<float4*>(at) = row;
    } else {
      at[0] = row.x;
      if (room > 1) at[1] = row.y;
      if (room > 2) at[2] = row.z;
      if (room > 3) at[3] = row.w;
    }
  }
}

__device__ bool isInterior(int i, int size) { return i > 0 && i < size - 1; }

// One step of the patch at (x, y, z). Neighbours in x come by shuffle, and in y through `edges`.
// At the tile's edge they are wrong, which is what spoils the halo.
__device__ Patch stepPatch(const Patch& below, const Patch& centre, const Patch& above,
                           const Edges& edges, const Grid& grid, int x, int y, int z) {
  const int ty = threadIdx.y;
  Patch next;
#pragma unroll
  for (int r = 0; r < kRows; ++r) {
    const float4 c = centre.rows[r], down = below.rows[r], up = above.rows[r];
    const float4 front = r > 0 ? centre.rows[r - 1] : edges.last[max(ty - 1, 0)][threadIdx.x];
    const float4 back = r < kRows - 1 ? centre.rows[r + 1]
                                      : edges.first[min(ty + 1, int(blockDim.y) - 1)][threadIdx.x];
    const float left = __shfl_up_sync(~0u, c.w, 1);
    const float right = __shfl_down_sync(~0u, c.x, 1);

    const bool rowMoves = isInterior(y + r, grid.ny) & isInterior(z, grid.nz);
    const auto cell = [&](int i, float own, float sum) {
      return rowMoves & isInterior(x + i, grid.nx) ? grid.c1 * sum - grid.c0 * own : own;
    };
    next.rows[r] = {cell(0, c.x, down.x + front.x + back.x + left + c.y + up.x),
                    cell(1, c.y, down.y + front.y + back.y + c.x + c.z + up.y),
                    cell(2, c.z, down.z + front.z + back.z + c.y + c.w + up.z),
                    cell(3, c.w, down.w + front.w + back.w + c.z + right + up.w)};
  }
  return next;
}

// kSteps steps from `from` to `to`, for one tile and `depth` planes.
template <int kSteps, bool kAligned>
__global__ void __launch_bounds__(kBlockX* kMaxBlockY)
    jacobiSteps(const float* __restrict__ from, float* __restrict__ to, Grid grid, int depth) {
  extern __shared__ Edges allEdges[];  // [2][kSteps]: planes take turns, which saves a barrier.
  const int x = blockIdx.x * (kTileX - 2 * kHalo) + 4 * threadIdx.x;
  const int y = blockIdx.y * (kRows * blockDim.y - 2 * kHalo) + kRows * threadIdx.y;
  const int firstZ = blockIdx.z * depth;
  const int endZ = min(firstZ + depth, grid.nz);

  // When plane z arrives, centre[s] is plane z - s - 1 after s steps, and below[s] the one under
  // it.
  Patch below[kSteps] = {};
  Patch centre[kSteps] = {};
  const int startZ = max(firstZ - kSteps, 0);
  Patch arriving = loadPatch<kAligned>(from, grid, x, y, startZ);
  const auto advance = [&](int z) {
    Patch above = arriving;
    arriving = loadPatch<kAligned>(from, grid, x, y, z + 1);  // It travels while we compute.

    Edges* edges = allEdges + z % 2 * kSteps;
#pragma unroll
    for (int s = 0; s < kSteps; ++s) {
      edges[s].first[threadIdx.y][threadIdx.x] = centre[s].rows[0];
      edges[s].last[threadIdx.y][threadIdx.x] = centre[s].rows[kRows - 1];
    }
    __syncthreads();  // These edges are written, and the other set has been read.

#pragma unroll
    for (int s = 0; s < kSteps; ++s) {
      const Patch next = stepPatch(below[s], centre[s], above, edges[s], grid, x, y, z - s - 1);
      below[s] = centre[s];
      centre[s] = above;
      above = next;
    }
    const int done = z - kSteps;
    if (done >= firstZ && done < endZ) storePatch<kAligned>(above, to, grid, x, y, done);
  };

  // After three planes every patch is back in the registers where it began, so none is copied.
  // Written out, because nvcc 13.0 runs past the end of this loop under `#pragma unroll 3`.
  for (int z = startZ; z < endZ + kSteps; z += 3) {
    advance(z);
    advance(z + 1);
    advance(z + 2);
  }
}

// A single step has nothing to gain from halos. A thread loads its whole column at once, and the
// L1 cache supplies the neighbours.
constexpr int kColumn = 4;
constexpr int kColumnsX = 64;
constexpr int kColumnsY = 4;

__global__ void __launch_bounds__(kColumnsX* kColumnsY)
    singleStep(const float* __restrict__ from, float* __restrict__ to, Grid grid) {
  const int x = blockIdx.x * kColumnsX + threadIdx.x;
  const int y = blockIdx.y * kColumnsY + threadIdx.y;
  const int firstZ = blockIdx.z * kColumn;
  if (x >= grid.nx || y >= grid.ny) return;
  const int plane = grid.nx * grid.ny;
  const int first = x + grid.nx * y + plane * firstZ;
  const bool columnMoves = isInterior(x, grid.nx) && isInterior(y, grid.ny);

  float column[kColumn + 2];
  float sides[kColumn];
#pragma unroll
  for (int i = -1; i <= kColumn; ++i) {
    column[i + 1] = firstZ + i >= 0 && firstZ + i < grid.nz ? from[first + i * plane] : 0;
  }
#pragma unroll
  for (int i = 0; i < kColumn; ++i) {
    const float* cell = from + first + (firstZ + i < grid.nz ? i * plane : 0);
    const int across = columnMoves ? 1 : 0;
    sides[i] = cell[-across * grid.nx] + cell[across * grid.nx] + cell[-across] + cell[across];
  }
#pragma unroll
  for (int i = 0; i < kColumn; ++i) {
    const float own = column[i + 1];
    const float next = grid.c1 * (column[i] + column[i + 2] + sides[i]) - grid.c0 * own;
    const bool moves = columnMoves && isInterior(firstZ + i, grid.nz);
    if (firstZ + i < grid.nz) to[first + i * plane] = moves ? next : own;
  }
}

int dividedUp(int total, int part) { return (total + part - 1) / part; }

int tilesFor(int cells, int tile) { return max(dividedUp(cells - 2 * kHalo, tile - 2 * kHalo), 1); }

struct Plan {
  dim3 blocks, threads;
  int depth;
};

// The cut of the grid that should finish soonest. Small blocks fill more of the GPU, but spend more
// of their work on halos. A multiprocessor has the registers for one large block.
Plan planFor(int nx, int ny, int nz) {
  int device, multiprocessors;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));

  constexpr int kMaxLayers = 32;
  constexpr int kPlaneOverhead = 20;  // A plane's fixed cost, in rows of threads.
  Plan best = {};
  int shortest = INT_MAX;
  for (int height = 8; height <= kMaxBlockY; height += 32 / kBlockX) {
    for (int layers = 1; layers <= min(nz, kMaxLayers); ++layers) {
      const int depth = dividedUp(nz, layers);
      const dim3 blocks(tilesFor(nx, kTileX), tilesFor(ny, kRows * height), dividedUp(nz, depth));
      const int waves = dividedUp(blocks.x * blocks.y * blocks.z, multiprocessors);
      const int duration = waves * dividedUp(depth + 2 * kHalo, 3) * (height + kPlaneOverhead);
      if (duration < shortest) {
        shortest = duration;
        best = {blocks, dim3(kBlockX, height), depth};
      }
    }
  }
  return best;
}

template <bool kAligned>
auto kernelFor(int steps) {
  constexpr decltype(&jacobiSteps<2, kAligned>) kKernels[kHalo - 1] = {
      jacobiSteps<2, kAligned>, jacobiSteps<3, kAligned>, jacobiSteps<4, kAligned>};
  return kKernels[steps - 2];
}

void launchSteps(const float* from, float* to, const Grid& grid, const Plan& plan, int steps) {
  if (steps == 1) {
    const dim3 blocks(dividedUp(grid.nx, kColumnsX), dividedUp(grid.ny, kColumnsY),
                      dividedUp(grid.nz, kColumn));
    singleStep<<<blocks, dim3(kColumnsX, kColumnsY)>>>(from, to, grid);
    return;
  }
  const bool aligned = grid.nx % 4 == 0 && (uintptr_t(from) | uintptr_t(to)) % sizeof(float4) == 0;
  const auto kernel = aligned ? kernelFor<true>(steps) : kernelFor<false>(steps);
  const int sharedBytes = 2 * steps * sizeof(Edges);
  CUDA_CHECK(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes));
  kernel<<<plan.blocks, plan.threads, sharedBytes>>>(from, to, grid, plan.depth);
}

void stencil(const float* in, float* out, float* scratch, int nx, int ny, int nz, int steps,
             float c0, float c1) {
  const Plan plan = steps > 1 ? planFor(nx, ny, nz) : Plan{};  // A single step needs none.
  const float* from = in;
  for (int launchesLeft = dividedUp(steps, kHalo); launchesLeft > 0; --launchesLeft) {
    float* to = launchesLeft % 2 == 1 ? out : scratch;
    launchSteps(from, to, {nx, ny, nz, c0, c1}, plan, min(steps, kHalo));
    CUDA_CHECK(cudaGetLastError());
    from = to;
    steps -= kHalo;
  }
}
