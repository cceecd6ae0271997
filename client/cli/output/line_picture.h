#pragma once

#include <array>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hitscan::cli {

/// Draws lines and marks as SVG, with y up. Coordinates are scaled here, in doubles, since viewers
/// work in floats. Titles and captions must be valid as XML text.
class LinePicture {
 public:
  using Write = std::function<void(std::string_view)>;
  /// x, y of each point.
  using Coords = std::span<const double>;

  /// What must be in view.
  struct Frame {
    static constexpr double far = std::numeric_limits<double>::infinity();
    std::array<double, 2> low = {far, far};
    std::array<double, 2> high = {-far, -far};

    void include(Coords coords);
  };

  struct LegendEntry {
    std::string_view colour;
    std::string caption;
  };

  LinePicture(Frame frame, const std::vector<LegendEntry>& legend, Write write);

  /// What follows is drawn in this colour, with lines of this width.
  void set_pen(std::string_view colour, double width);

  void draw_line(Coords coords, std::string_view title = {});

  /// Closed lines, and a tint where their winding number is not zero.
  void draw_area(std::span<const std::vector<double>> loops, std::string_view title);

  /// The segment between two points, carried out of view past the second, or past both.
  void draw_endless(Coords coords, bool both_ways);

  void draw_ring(double x, double y, double radius, std::string_view title = {});

  void finish();

 private:
  using SvgPoint = std::array<double, 2>;

  [[nodiscard]] SvgPoint spot_of(double x, double y) const;
  /// Adds a line to the path, and calls `on_long` with its last point whenever that has grown long.
  void trace(Coords coords, const std::function<void(const std::string&)>& on_long);
  void end_element(std::string_view name, std::string_view title);
  void write_path(std::string_view title = {});

  Write write_;
  SvgPoint centre_{};
  /// The larger side of the frame.
  double span_ = 1;
  double height_ = 0;
  /// Lines without a title share one path.
  std::string path_;
};

}  // namespace hitscan::cli
