// 32-, 64- and 128-bit integer arithmetic on every pair of edge values, then on random values.
#include <cmath>
#include <cstring>

#include "../harness.h"

static Random lcg{2783};

#define LABEL(...) #__VA_ARGS__,
#define STORE(...)         \
  *out = u64(__VA_ARGS__); \
  out += N;

constexpr int N = 512;
// clang-format off
#define OPS(X) \
  X(a + b) X(a - b) X(a * b + c) X(__mulhi(sa, sb)) X(__umulhi(a, b)) X(i64(sa) * sb) X(u64(a) * b) \
  X(__mul24(sa, sb)) X(__umul24(a, b)) X(b ? a / b : 0) X(b ? a % b : 0) X(ok32 ? sa / sb : 0) X(ok32 ? sa % sb : 0) \
  X(sa / 7) X(sa % -16) X(a / 1000u) X(a << (b & 31)) X(a >> (b & 31)) X(sa >> (b & 31)) \
  X(__funnelshift_l(a, c, b)) X(__funnelshift_r(a, c, b)) X(__funnelshift_lc(a, c, b & 63)) X(__funnelshift_rc(a, c, b & 63)) \
  X(min(sa, sb)) X(max(a, b)) X(abs(sa | 1)) X(__sad(sa >> 1, sb >> 1, c)) X(__usad(a, b, c)) X(__rhadd(sa, sb)) X(__uhadd(a, b)) \
  X(__vaddss2(a, b)) X(__vaddus4(a, b)) X(__vsubss4(a, b)) X(__vsubus2(a, b)) \
  X(__dp4a(sa, sb, -5)) X(__dp4a(a, b, c)) X(__dp2a_lo(sa, sb, 9)) X(__dp2a_hi(a, b, c)) \
  X(x + y) X(x - y) X(x * y + c) X(__mul64hi(sx, sy)) X(__umul64hi(x, y)) X(y ? x / y : 0) X(y ? x % y : 0) \
  X(ok64 ? sx / sy : 0) X(ok64 ? sx % sy : 0) X(sx / 1000003) X(x % 10) X(x << (b & 63)) X(x >> (b & 63)) X(sx >> (b & 63)) \
  X(min(sx, sy)) X(max(x, y)) X(llabs(sx | 1)) X((sx < sy) + 2 * (x < y) + 4 * (sa <= sb) + 8 * (a >= b)) \
  X((wide * (wide + y)) >> 64) X(wide >> (b & 127))
// clang-format on

__global__ void evaluate(const u32* narrow, const u64* broad, u64* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  u32 a = narrow[i], b = narrow[N + i], c = narrow[2 * N + i];
  u64 x = broad[i], y = broad[N + i];
  int sa = int(a), sb = int(b);
  i64 sx = i64(x), sy = i64(y);
  bool ok32 = b != 0 && !(a == 0x80000000u && sb == -1),
       ok64 = y != 0 && !(x == 1ull << 63 && sy == -1);
  unsigned __int128 wide = (unsigned __int128)x << 64 | y;
  out += i;
  OPS(STORE)
}

int main() {
  const u32 e32[12] = {0,          1,          2,          31,         32,         0x7fff8000,
                       0x00800000, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff};
  const u64 e64[12] = {0,          1,          3,          64,         0x7fffffff, 0x80000000,
                       0xffffffff, 1ull << 32, ~0ull >> 1, 1ull << 63, ~1ull,      ~0ull};
  vector<u32> narrow(3 * N);
  vector<u64> broad(2 * N);
  for (u32& v : narrow) v = lcg();
  for (u64& v : broad) {
    v = lcg();
    v = v << 32 | lcg();
  }
  for (int i = 0; i < N; i += 2) {
    narrow[N + i] >>= lcg() % 32;
    broad[N + i] >>= lcg() % 64;
  }
  for (int i = 0; i < 144; i++) {
    narrow[i] = e32[i / 12];
    narrow[N + i] = e32[i % 12];
    broad[i] = e64[i / 12];
    broad[N + i] = e64[i % 12];
  }
  const vector<const char*> labels = {OPS(LABEL)};
  Buffer<u32> in32(narrow);
  Buffer<u64> in64(broad), out(labels.size() * N);
  evaluate<<<N / 128, 128>>>(in32.p, in64.p, out.p);
  FINISH();
  showRows(labels, out.get());
}
