#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace reference {

void sortPairs(uint32_t* keys, uint32_t* values, int n) {
  std::vector<std::pair<uint32_t, uint32_t>> pairs(n);
  for (int i = 0; i < n; ++i) pairs[i] = {keys[i], values[i]};
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (int i = 0; i < n; ++i) {
    keys[i] = pairs[i].first;
    values[i] = pairs[i].second;
  }
}

}  // namespace reference
