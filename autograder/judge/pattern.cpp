// Where in an output the wrong elements lie.

#include <algorithm>
#include <functional>

#include "autograder/judge/mismatch.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

using Position = std::vector<std::uint64_t>;

// An image's few channels are no axis of their own.
bool endsInChannels(const Shape& shape) {
  return shape.size() == 3 && shape[2] <= 4 && shape[1] > 4;
}

class WrongSet {
 public:
  WrongSet(Shape shape, const std::vector<bool>& wrong) : shape_(std::move(shape)), wrong_(wrong) {
    if (!endsInChannels(shape_)) return;
    channels_ = shape_.back();
    shape_.pop_back();
  }

  const Shape& shape() const { return shape_; }

  bool all(const std::function<bool(const Position&)>& holds) const {
    Position position(shape_.size());
    for (std::size_t index = 0; index < wrong_.size(); ++index) {
      if (!wrong_[index]) continue;
      std::uint64_t rest = index / channels_;
      for (std::size_t axis = shape_.size(); axis-- > 0; rest /= shape_[axis]) {
        position[axis] = rest % shape_[axis];
      }
      if (!holds(position)) return false;
    }
    return true;
  }

  // Whether each wrong element has a coordinate for which `holds(coordinate, size)`.
  bool allOnSomeAxis(const std::function<bool(std::uint64_t, std::uint64_t)>& holds) const {
    return all([&](const Position& position) {
      for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        if (holds(position[axis], shape_[axis])) return true;
      }
      return false;
    });
  }

 private:
  Shape shape_;
  const std::vector<bool>& wrong_;
  std::uint64_t channels_ = 1;
};

std::string endsPattern(const std::vector<bool>& wrong, std::size_t count, Wrongness wrongness) {
  const std::size_t first = std::ranges::find(wrong, true) - wrong.begin();
  const std::size_t afterLast = wrong.rend() - std::find(wrong.rbegin(), wrong.rend(), true);
  // A wrong method still hits a few right values.
  const bool dense = 4 * count >= 3 * (afterLast - first);
  if (dense && first > 0 && afterLast == wrong.size()) {
    return formatted("Only the tail is wrong, from element {} on. {}", first,
                     wrongness == Wrongness::untouched
                         ? "Does the grid cover every element, and is the last block handled?"
                         : "What changes there: a new block or tile, an offset, a loop's bound?");
  }
  if (dense && first == 0 && 2 * afterLast <= wrong.size()) {
    return formatted("Only the first {} wrong.",
                     afterLast == 1 ? "element is" : formatted("{} elements are", afterLast));
  }
  return {};
}

std::string gridPattern(const WrongSet& wrong) {
  const std::uint64_t shortest = std::ranges::min(wrong.shape());
  for (std::uint64_t depth = 1; depth <= 4 && 2 * depth < shortest; ++depth) {
    const auto onBorder = [&](std::uint64_t at, std::uint64_t size) {
      return at < depth || at >= size - depth;
    };
    const auto onFarSide = [&](std::uint64_t at, std::uint64_t size) { return at >= size - depth; };
    if (wrong.allOnSomeAxis(onBorder) && !wrong.allOnSomeAxis(onFarSide)) {
      return formatted("Only the border is wrong, {} deep.", counted(depth, "element"));
    }
  }
  for (const std::uint64_t tile : {8, 16, 32, 64}) {
    const auto inPartialTile = [&](std::uint64_t at, std::uint64_t size) {
      return size > tile && at >= size / tile * tile;
    };
    if (wrong.allOnSomeAxis(inPartialTile)) {
      return "Only the last rows or columns are wrong, beyond the last whole tile. Does the grid "
             "round up, and are partial tiles handled?";
    }
  }
  return {};
}

std::string blockEdgePattern(const WrongSet& wrong, std::size_t count) {
  const std::uint64_t longest = std::ranges::max(wrong.shape());
  for (std::uint64_t block = 1024; count >= 3 && block >= 8; block /= 2) {
    const std::uint64_t depth = std::min<std::uint64_t>(block / 8, 4);
    const auto atEdge = [&](std::uint64_t at, std::uint64_t size) {
      return size > block && (at + depth) % block < 2 * depth;
    };
    if (2 * block <= longest && wrong.allOnSomeAxis(atEdge)) {
      return formatted(
          "Only the edges of blocks are wrong, next to multiples of {}. What does a "
          "block need from its neighbours?",
          block);
    }
  }
  return {};
}

}  // namespace

std::string patternOf(const Shape& shape, const std::vector<bool>& wrong, Wrongness wrongness) {
  const auto count = static_cast<std::size_t>(std::ranges::count(wrong, true));
  if (count == wrong.size()) return {};
  const WrongSet set(shape, wrong);
  std::string pattern = set.shape().size() > 1 ? gridPattern(set) : "";
  if (pattern.empty()) pattern = endsPattern(wrong, count, wrongness);
  return pattern.empty() ? blockEdgePattern(set, count) : pattern;
}

std::vector<std::string> mapOf(const Shape& shape, const std::vector<bool>& wrong) {
  constexpr std::uint64_t kRows = 10;
  constexpr std::uint64_t kColumns = 48;
  const WrongSet set(shape, wrong);
  if (set.shape().size() != 2) return {};
  const std::uint64_t height = set.shape()[0];
  const std::uint64_t width = set.shape()[1];
  std::vector map(std::min(height, kRows), std::string(std::min(width, kColumns), '.'));
  set.all([&](const Position& at) {
    map[at[0] * map.size() / height][at[1] * map[0].size() / width] = 'x';
    return true;
  });
  const bool showsSomething =
      std::ranges::any_of(map, [](const auto& row) { return row.contains('.'); });
  return showsSomething && map.size() > 1 ? map : std::vector<std::string>{};
}

}  // namespace gpulab
