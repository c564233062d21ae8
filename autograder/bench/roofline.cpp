#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "autograder/bench/report.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab::bench {
namespace {

constexpr double kLeft = 70;
constexpr double kRight = 740;
constexpr double kTop = 60;
constexpr double kBottom = 470;

// By EntrantRole. The shapes differ too, for readers who cannot tell the colours apart.
struct PlotMarker {
  const char* name;
  const char* color;
  const char* outline;
};
constexpr std::array<PlotMarker, 4> kMarkers{{{"peer", "#777", "m-4,-4h8v8h-8z"},
                                              {"solution", "#0072b2", "m0,-5l5,9h-10z"},
                                              {"tuned", "#009e73", "m0,-6l5,6l-5,6l-5,-6z"},
                                              {"yours", "#d55e00", "m-5,0a5,5 0 1 0 0,-0.01z"}}};

// Logarithmic, over whole powers of ten.
struct Axis {
  double from = 0;  // in pixels
  double to = 0;
  double least = INFINITY;  // exponents
  double most = -INFINITY;

  void include(double value) {
    least = std::min(least, std::floor(std::log10(value) - 0.01));
    most = std::max(most, std::ceil(std::log10(value) + 0.01));
  }
  double at(double value) const {
    return from + (to - from) * (std::log10(value) - least) / (most - least);
  }
};

struct Point {
  std::string lab;
  double intensity = 0;  // operations a byte
  double rate = 0;       // billions of operations a second
  const Time* time = nullptr;
};

std::vector<Point> pointsOf(const std::vector<LabTimes>& labs) {
  std::vector<Point> points;
  for (const LabTimes& lab : labs) {
    const Row& row = *std::ranges::max_element(lab.rows, {}, &Row::limitMilliseconds);
    const double bytes = row.work.bytes;
    const double operations = row.work.operations;
    for (const Time& time : row.times) {
      if (!time.isRight() || !(bytes * operations * time.milliseconds > 0)) continue;
      points.push_back({lab.lab, operations / bytes, operations / time.milliseconds / 1e6, &time});
    }
  }
  std::ranges::stable_sort(points, {}, &Point::intensity);
  return points;
}

std::string label(double x, double y, const char* anchor, const std::string& text, int angle = 0) {
  return formatted(
      R"x(<text transform="translate({:.1f},{:.1f}) rotate({})" text-anchor="{}">{}</text>)x"
      "\n",
      x, y, angle, anchor, escapedMarkup(text));
}

std::string faintLine(double x1, double y1, double x2, double y2) {
  return formatted("<path d=\"M{:.1f},{:.1f}L{:.1f},{:.1f}\" stroke=\"#ddd\"/>\n", x1, y1, x2, y2);
}

std::string marker(double x, double y, const PlotMarker& kind, const std::string& title) {
  return formatted(
      "<path d=\"M{:.1f},{:.1f}{}\" fill=\"{}\" opacity=\"0.85\"><title>{}</title></path>\n", x, y,
      kind.outline, kind.color, escapedMarkup(title));
}

std::string grid(const Axis& across, const Axis& up) {
  std::string svg;
  for (int power = static_cast<int>(across.least); power <= across.most; ++power) {
    const double value = std::pow(10, power);
    svg += faintLine(across.at(value), kTop, across.at(value), kBottom) +
           label(across.at(value), kBottom + 18, "middle", formatted("{:g}", value));
  }
  for (int power = static_cast<int>(up.least); power <= up.most; ++power) {
    const double value = std::pow(10, power);
    svg += faintLine(kLeft, up.at(value), kRight, up.at(value)) +
           label(kLeft - 6, up.at(value) + 4, "end", formatted("{:g}", value));
  }
  return svg +
         label((kLeft + kRight) / 2, kBottom + 40, "middle",
               "operations for each byte that must move") +
         label(16, (kTop + kBottom) / 2, "middle", "billions of operations a second", -90);
}

// The names of labs of about the same intensity move apart, so that each can be read.
std::string markers(const std::vector<Point>& points, const Axis& across, const Axis& up) {
  constexpr double kLineHeight = 13;
  std::string svg;
  std::string lab;
  double labelX = kLeft;
  for (const Point& point : points) {
    const double x = across.at(point.intensity);
    if (std::exchange(lab, point.lab) != point.lab) {
      labelX = std::max(x, labelX + kLineHeight);
      svg += faintLine(x, up.at(point.rate), labelX, kBottom - 90) +
             label(labelX + 4, kBottom - 86, "end", lab, -90);
    }
    svg += marker(x, up.at(point.rate), kMarkers[std::to_underlying(point.time->role)],
                  formatted("{}, {}: {:.3g} ms", lab, point.time->name, point.time->milliseconds));
  }
  return svg;
}

std::string legend(const std::vector<Point>& points) {
  std::string svg;
  double x = kLeft + 6;
  for (std::size_t role = 0; role < kMarkers.size(); ++role) {
    const auto hasRole = [&](const Point& each) {
      return std::to_underlying(each.time->role) == role;
    };
    if (std::ranges::none_of(points, hasRole)) continue;
    svg += marker(x, kTop - 16, kMarkers[role], kMarkers[role].name) +
           label(x + 10, kTop - 12, "start", kMarkers[role].name);
    x += 90;
  }
  return svg;
}

}  // namespace

std::string rooflineSvg(const std::vector<LabTimes>& labs, const Peaks& peaks,
                        const std::string& gpu) {
  const std::vector<Point> points = pointsOf(labs);
  const double bandwidth = peaks.bytesPerSecond / 1e9;
  const double peak = peaks.flopsPerSecond / 1e9;
  Axis across{kLeft, kRight};
  Axis up{kBottom, kTop};
  across.include(peak / bandwidth);
  up.include(peak);
  for (const Point& point : points) {
    across.include(point.intensity);
    up.include(point.rate);
    up.include(point.rate / 4);  // room for the labs' names
  }
  const double start = bandwidth * std::pow(10, across.least);
  up.include(start);
  const std::string roof = formatted(
      "<path d=\"M{},{:.1f}L{:.1f},{:.1f}H{}\" fill=\"none\" stroke=\"#000\" "
      "stroke-width=\"2\"/>\n",
      kLeft, up.at(start), across.at(peak / bandwidth), up.at(peak), kRight);
  const std::string title = formatted(
      "{}: a copy moves {:.0f} GB/s, and arithmetic reaches {:.0f} GFLOP/s", gpu, bandwidth, peak);
  return R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 770 525" font-family="sans-serif" font-size="12">)"
         "\n<rect width=\"770\" height=\"525\" fill=\"#fff\"/>\n" +
         label(kLeft, 22, "start", title) + legend(points) + grid(across, up) + roof +
         markers(points, across, up) + "</svg>\n";
}

}  // namespace gpulab::bench
