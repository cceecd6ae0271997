#include "client/cli/output/line_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace hitscan::cli {
namespace {

constexpr double drawing_size = 1000;
constexpr double margin = 20;
constexpr double picture_width = drawing_size + 2 * margin;
constexpr double legend_height = 40;
constexpr double key_width = 165;
/// libxml2, which many viewers use, refuses an attribute of 10 MB.
constexpr std::size_t longest_path = 1 << 16;

}  // namespace

void LinePicture::Frame::include(Coords coords) {
  for (std::size_t i = 0; i < coords.size(); ++i) {
    low[i % 2] = std::min(low[i % 2], coords[i]);
    high[i % 2] = std::max(high[i % 2], coords[i]);
  }
}

LinePicture::LinePicture(Frame frame, const std::vector<LegendEntry>& legend, Write write)
    : write_(std::move(write)) {
  if (frame.low[0] > frame.high[0]) frame.include(SvgPoint{});
  const SvgPoint sides = {frame.high[0] - frame.low[0], frame.high[1] - frame.low[1]};
  centre_ = {frame.low[0] + sides[0] / 2, frame.low[1] + sides[1] / 2};
  if (sides != SvgPoint{}) span_ = std::max(sides[0], sides[1]);
  height_ = std::ceil(sides[1] / span_ * drawing_size + 2 * margin);

  write_(fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="sans-serif" font-size="14">)"
      "\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
      picture_width, height_ + legend_height));
  double x = margin;
  for (const auto& [colour, caption] : legend) {
    write_(fmt::format(R"(<circle cx="{}" cy="{}" r="6" fill="{}"/><text x="{}" y="{}">{}</text>)"
                       "\n",
                       x + 6, height_ + 18, colour, x + 18, height_ + 23, caption));
    x += key_width;
  }
  // An inner picture clips what has no end.
  write_(fmt::format(R"(<svg width="{}" height="{}" fill="none" stroke-linecap="round" )"
                     R"(stroke-linejoin="round"><g>)"
                     "\n",
                     picture_width, height_));
}

void LinePicture::set_pen(std::string_view colour, double width) {
  write_path();
  write_(fmt::format("</g><g stroke=\"{}\" stroke-width=\"{}\">\n", colour, width));
}

void LinePicture::trace(Coords coords, const std::function<void(const std::string&)>& on_long) {
  std::string last;
  for (std::size_t i = 0; i < coords.size(); i += 2) {
    const auto [x, y] = spot_of(coords[i], coords[i + 1]);
    std::string spot = fmt::format("{:.2f} {:.2f}", x, y);
    if (spot == last && i > 2) continue;
    path_ += (i == 0 ? 'M' : 'L') + spot;
    if (path_.size() > longest_path) on_long(spot);
    last = std::move(spot);
  }
}

void LinePicture::draw_line(Coords coords, std::string_view title) {
  if (!title.empty()) write_path();
  trace(coords, [&](const std::string& spot) {
    write_path(title);
    path_ = 'M' + spot;
  });
  if (!title.empty()) write_path(title);
}

void LinePicture::draw_area(std::span<const std::vector<double>> loops, std::string_view title) {
  if (loops.empty()) return;
  write_path();
  for (const std::vector<double>& loop : loops) trace(loop, [](const std::string&) {});
  write_(
      fmt::format(R"(<path fill="#888888" fill-opacity="0.5" d="{}")", std::exchange(path_, {})));
  end_element("path", title);
}

void LinePicture::draw_endless(Coords coords, bool both_ways) {
  const double length = std::hypot(coords[2] - coords[0], coords[3] - coords[1]);
  if (length == 0) return draw_line(coords);
  const double dx = (coords[2] - coords[0]) / length * 2 * span_;
  const double dy = (coords[3] - coords[1]) / length * 2 * span_;
  const double back = both_ways ? 1 : 0;
  draw_line(
      std::array{coords[0] - back * dx, coords[1] - back * dy, coords[0] + dx, coords[1] + dy});
}

void LinePicture::draw_ring(double x, double y, double radius, std::string_view title) {
  const SvgPoint spot = spot_of(x, y);
  write_(fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{}" pointer-events="all")", spot[0],
                     spot[1], radius));
  end_element("circle", title);
}

void LinePicture::finish() {
  write_path();
  write_("</g></svg>\n</svg>\n");
}

LinePicture::SvgPoint LinePicture::spot_of(double x, double y) const {
  return {picture_width / 2 + (x - centre_[0]) / span_ * drawing_size,
          height_ / 2 - (y - centre_[1]) / span_ * drawing_size};
}

void LinePicture::end_element(std::string_view name, std::string_view title) {
  write_(title.empty() ? "/>\n" : fmt::format("><title>{}</title></{}>\n", title, name));
}

void LinePicture::write_path(std::string_view title) {
  if (path_.empty()) return;
  write_(fmt::format(R"(<path d="{}")", std::exchange(path_, {})));
  end_element("path", title);
}

}  // namespace hitscan::cli
