#include "emulator/ptx/scopes.h"

#include <ranges>

namespace gpulab::ptx {

void Scopes::close() {
  for (; declared_.size() > starts_.back(); declared_.pop_back()) declared_.back()->pop_back();
  starts_.pop_back();
}

bool Scopes::declare(std::string_view name, Symbol symbol, std::optional<std::uint32_t> count) {
  Shadows& shadows = (count ? prefixes_ : names_)[name];
  if (!shadows.empty() && shadows.back().depth == starts_.size()) return false;
  shadows.push_back({symbol, starts_.size(), count.value_or(0)});
  declared_.push_back(&shadows);
  return true;
}

std::optional<Symbol> Scopes::find(std::string_view name) const {
  std::optional<Entry> best;
  if (const auto exact = names_.find(name); exact != names_.end() && !exact->second.empty()) {
    best = exact->second.back();
  }
  // %r12 may be number 2 of %r1<N> or number 12 of %r<N>.
  std::uint64_t number = 0;
  for (std::uint64_t weight = 1; weight < 1ULL << 32 && name.size() > 1; weight *= 10) {
    if (name.back() < '0' || name.back() > '9') break;
    number += weight * (name.back() - '0');
    name.remove_suffix(1);
    const auto range = prefixes_.find(name);
    if (range == prefixes_.end()) continue;
    for (const Entry& entry : range->second | std::views::reverse) {
      if (best && best->depth >= entry.depth) break;
      if (number >= entry.count) continue;
      best = entry;
      best->symbol.number = static_cast<std::uint32_t>(number);
    }
  }
  return best.transform([](const Entry& entry) { return entry.symbol; });
}

}  // namespace gpulab::ptx
