// Device printf conversions, flags, widths and argument packing, always from a single thread.
#include <cmath>
#include <cstring>

#include "../harness.h"

__device__ const char globalText[] = "from global memory";

__global__ void integers(int negative, u32 large, i64 wide, short small, char letter) {
  printf("no arguments\n");
  printf("int: %d %i %u %d\n", negative, -negative, large, -2147483647 - 1);
  printf("bases: %x %X %o %#x %#o\n", large, large, large, large, 8u);
  printf("flags: [%6d] [%-6d] [%06d] [%+d] [% d] [%.5d] [%08x]\n", negative, negative, negative, 42,
         42, 42, 0xbeefu);
  printf("64-bit: %lld %llu %llx %ld %lu\n", wide, u64(wide), u64(wide), long(wide),
         (unsigned long)large * 16);
  printf("short: %hd %hu %hx\n", small, (unsigned short)small, (unsigned short)small);
  printf("char: %c [%3c] [%-3c] %d\n", letter, letter, letter + 1, letter);
  printf("percent: 100%% of %d\n", 3);
}

__global__ void reals(float f, double d, float denormal, double infinity, double notANumber) {
  printf("fixed: %f %.0f %.2f %.10f [%10.3f] [%-10.3f] [%+010.2f]\n", f, 2.5, d, f, d, d, d);
  printf("exponent: %e %E %.3e %.0e\n", d, f, denormal, d);
  printf("general: %g %g %g %G %.17g %#g\n", f, 1e-5, 1e10, 1e-10, d, 2.);
  printf("hexadecimal: %a %A %.2a\n", f, d, d);
  printf("special: %f %f %e %g %f %g\n", infinity, -infinity, infinity, notANumber, -0., -0.f);
}

__global__ void mixed(int n, double d) {
  if (blockIdx.x != 1 || threadIdx.x != 37) return;
  printf("strings: %s [%8s] [%-8s] [%.3s] [%s] %s\n", "literal", "right", "left", "truncated", "",
         n > 2 ? "yes" : "no");
  printf("global string: %s\n", globalText);
  printf("packing: %c %f %d %lld %hd %g %s %u\n", 'a', d, n, 1ll << 40, short(-n), float(d), "s",
         threadIdx.x);
  printf("pieces:");
  for (int k = 0; k < n; k++) printf(" %d", k * k);
  printf("\n");
  int none = printf("return value probe\n"), two = printf("return value probe %d %d\n", n, n + 1);
  printf("return values: %d %d\n", none, two);
}

int main() {
  printf("host: before\n");
  fflush(stdout);
  integers<<<1, 1>>>(-123, 4000000000u, -9000000000123ll, -2, 'x');
  FINISH();
  reals<<<1, 1>>>(0.1f, -1234.56789, 1e-40f, INFINITY, NAN);
  FINISH();
  printf("host: between\n");
  fflush(stdout);
  mixed<<<2, 64>>>(5, 0.75);
  FINISH();
  printf("host: after\n");
}
