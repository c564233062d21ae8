// OpenCL twin of mandelbrot.cu.
__kernel void mandelbrot(int size, int max_iter, __global int* out) {
  int px = get_group_id(0) * get_local_size(0) + get_local_id(0);
  int py = get_group_id(1) * get_local_size(1) + get_local_id(1);
  float step = 3.0f / size;
  float cx = -2.0f + px * step, cy = -1.5f + py * step;
  float x = 0.0f, y = 0.0f;
  int iter = 0;
  while (iter < max_iter && x * x + y * y <= 4.0f) {
    float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    iter++;
  }
  out[py * size + px] = iter;
}
