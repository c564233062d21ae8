// OpenCL twin of stencil.cu.
__kernel void stencil(int nx, int ny, int nz, __global const float* in, __global float* out) {
  int x = get_group_id(0) * get_local_size(0) + get_local_id(0);
  int y = get_group_id(1) * get_local_size(1) + get_local_id(1);
  int z = get_group_id(2) * get_local_size(2) + get_local_id(2);
  int plane = nx * ny;
  int i = z * plane + y * nx + x;
  float v = in[i];
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1)
    v = 0.25f * v +
        0.125f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane]);
  out[i] = v;
}
