// OpenCL twin of histogram.cu.
#define BINS 256

__kernel void histogram(int n, __global const uchar* data, __global uint* bins) {
  __local uint counts[BINS];
  int t = get_local_id(0);
  int i = get_group_id(0) * get_local_size(0) + t;
  counts[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < n) atomic_add(&counts[data[i]], 1u);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[t], counts[t]);
}
