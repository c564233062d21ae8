#include <boost/math/distributions/students_t.hpp>
#include <cstddef>

namespace reference {

// magnitude[i] is the density times its condition number: how far a relative change in x moves it.
void studentsTPdf(const float* x, double* pdf, double* magnitude, size_t n, float nu) {
  // By default Boost works in long double, which is slow and differs between processors.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, InDouble> distribution(nu);
  for (size_t i = 0; i < n; ++i) {
    const double square = double{x[i]} * x[i];
    pdf[i] = boost::math::pdf(distribution, double{x[i]});
    magnitude[i] = pdf[i] * (nu + 1.0) * square / (nu + square);
  }
}

}  // namespace reference
