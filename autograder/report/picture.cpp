#include "autograder/report/picture.h"

#include <algorithm>
#include <utility>

#include "support/files.h"
#include "support/format.h"

namespace gpulab {
namespace {

constexpr std::uint64_t kColumns = 26;
constexpr std::uint64_t kRows = 18;  // of pixels, two to a line

// The largest that is wrong, or else the largest: a mistake has no shape in a few pixels.
const Picture* pictureToShow(const LabResult& result) {
  const Picture* chosen = nullptr;
  std::pair<bool, std::size_t> best;
  for (const CaseResult& each : result.cases) {
    if (each.hidden || each.pictures.empty()) continue;
    const std::pair rank(!each.passed(), each.pictures.front().got.size());
    if (rank < best) continue;
    chosen = each.pictures.data();
    best = rank;
  }
  return chosen;
}

// The brightest value of each channel in a square, so that one wrong pixel still shows.
std::string colorOf(const Picture& picture, const std::string& pixels, std::uint64_t top,
                    std::uint64_t left, std::uint64_t side) {
  std::array<int, 3> color{};
  for (std::uint64_t y = top; y < std::min(top + side, picture.height); ++y) {
    for (std::uint64_t x = left; x < std::min(left + side, picture.width); ++x) {
      for (std::size_t channel = 0; channel < color.size(); ++channel) {
        color[channel] =
            std::max(color[channel], pixels[3 * (y * picture.width + x) + channel] & 0xFF);
      }
    }
  }
  return formatted("2;{};{};{}", color[0], color[1], color[2]);
}

}  // namespace

std::string pictureText(const LabResult& result) {
  const Picture* picture = pictureToShow(result);
  if (picture == nullptr || picture->got.empty()) return {};
  const std::uint64_t side =
      std::max((picture->width - 1) / kColumns, (picture->height - 1) / kRows) + 1;
  const std::uint64_t columns = (picture->width - 1) / side + 1;
  const std::uint64_t width = std::max<std::uint64_t>(columns, 10);
  std::string text = formatted("  {:<{}} {:<{}} difference\n", "yours", width, "expected", width);
  for (std::uint64_t y = 0; y < picture->height; y += 2 * side) {
    text += "  ";
    for (const std::string* pixels : {&picture->got, &picture->expected, &picture->difference}) {
      for (std::uint64_t x = 0; x < picture->width; x += side) {
        text += formatted("\x1b[38;{};48;{}m\u2580", colorOf(*picture, *pixels, y, x, side),
                          colorOf(*picture, *pixels, y + side, x, side));
      }
      text += "\x1b[0m" + std::string(width - columns + 1, ' ');
    }
    text.back() = '\n';
  }
  return text;
}

bool writePictures(const LabResult& result, const std::filesystem::path& folder) {
  const Picture* picture = pictureToShow(result);
  if (picture == nullptr) return false;
  const std::string header = formatted("P6\n{} {}\n255\n", picture->width, picture->height);
  writeFile(folder / "yours.ppm", header + picture->got);
  writeFile(folder / "expected.ppm", header + picture->expected);
  writeFile(folder / "difference.ppm", header + picture->difference);
  return true;
}

}  // namespace gpulab
