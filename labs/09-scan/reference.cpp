#include <cstdint>
#include <numeric>

namespace reference {

void inclusiveScan(const int32_t* in, int32_t* out, int n) { std::inclusive_scan(in, in + n, out); }

}  // namespace reference
