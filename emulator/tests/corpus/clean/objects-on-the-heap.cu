// Virtual calls, new and delete, a jump table, structs by value and recursion through pointers.
#include "common.h"

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int s) : side(s) {}
  __device__ int area() const override { return side * side; }
};
struct Strip : Shape {
  char length;
  __device__ explicit Strip(int l) : length(l) {}
  __device__ int area() const override { return length; }
};

struct Table {
  char tag;
  short entries[7];
};

__noinline__ __device__ int pick(Table table, int index) {
  return table.entries[index] + table.tag;
}

__noinline__ __device__ void count(int depth, int* total) {
  int own[2] = {0, 0};
  if (depth > 0) count(depth - 1, &own[depth % 2]);
  *total = own[0] + own[1] + 1;
}

__noinline__ __device__ int step(int kind, int x) {
  switch (kind) {
    case 0:
      return x + 3;
    case 1:
      return x * x;
    case 2:
      return x / 3;
    case 3:
      return __popc(x);
    case 4:
      return x % 5;
    case 5:
      return __clz(x);
    case 6:
      return x << 2;
    default:
      return -x;
  }
}

__global__ void use(const __grid_constant__ Table table, int* out) {
  const int t = threadIdx.x;
  const Shape* shape = t % 2 == 0 ? static_cast<Shape*>(new Square(t)) : new Strip(t);
  int depth;
  count(t % 5, &depth);
  out[t] = shape->area() + pick(table, t % 7) + depth + step(t % 8, t);
  delete shape;
}

int main() {
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  const Buffer<int> out(40);
  use<<<1, 40>>>({1, {10, 20, 30, 40, 50, 60, 70}}, out);
  return verdict(out.at(6) == 36 + 71 + 2 + 24 && out.at(33) == 33 + 61 + 4 + 1089);
}
