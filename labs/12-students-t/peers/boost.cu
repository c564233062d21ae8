#define BOOST_MATH_ENABLE_CUDA
#include <boost/math/distributions/students_t.hpp>

#include "course.h"

__global__ void boostDensity(const float* x, float* pdf, size_t count, float nu) {
  const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < count)
    pdf[at] = boost::math::pdf(boost::math::students_t_distribution<float>(nu), x[at]);
}

void studentsTPdf(const float* x, float* pdf, size_t n, float nu) {
  boostDensity<<<(n + 255) / 256, 256>>>(x, pdf, n, nu);
}
