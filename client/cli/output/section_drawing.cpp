#include "client/cli/output/section_drawing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "client/cli/output/escaping.h"
#include "client/cli/output/line_picture.h"
#include "client/cli/output/terminal.h"
#include "client/cli/usage_error.h"

namespace hitscan::cli {
namespace {

using Line = SectionDrawing::Line;

/// Zero stays zero.
glm::dvec3 unit(glm::dvec3 v) {
  const double size = std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
  return size > 0 ? glm::normalize(v / size) : v;
}

glm::dvec2 point_of(const Line& line, std::size_t i) { return {line[2 * i], line[2 * i + 1]}; }

/// Negative for a hole.
double area_of(const Line& loop) {
  double twice = 0;
  for (std::size_t i = 1; i < loop.size() / 2; ++i) {
    const glm::dvec2 a = point_of(loop, i - 1) - point_of(loop, 0);
    const glm::dvec2 b = point_of(loop, i) - point_of(loop, 0);
    twice += a.x * b.y - a.y * b.x;
  }
  return twice / 2;
}

bool holds(const Line& loop, glm::dvec2 point) {
  bool is_odd = false;
  for (std::size_t i = 1; i < loop.size() / 2; ++i) {
    const glm::dvec2 a = point_of(loop, i - 1) - point;
    const glm::dvec2 b = point_of(loop, i) - point;
    is_odd ^= (a.y > 0) != (b.y > 0) && (a.x * b.y > a.y * b.x) == (b.y > 0);
  }
  return is_odd;
}

/// The coordinates of a MultiPolygon. Each hole goes with the smallest outer loop around it.
std::vector<std::string> polygons_of(const std::vector<Line>& loops) {
  struct Polygon {
    const Line* outer;
    double area;
    LinePicture::Frame bounds{};
    std::string holes{};
  };
  std::vector<Polygon> polygons;
  for (const Line& loop : loops) {
    const double area = area_of(loop);
    if (area >= 0) polygons.emplace_back(Polygon{&loop, area}).bounds.include(loop);
  }
  std::ranges::stable_sort(polygons, {}, &Polygon::area);
  for (const Line& loop : loops) {
    const double area = -area_of(loop);
    if (area <= 0 || polygons.empty()) continue;
    const glm::dvec2 p = (point_of(loop, 0) + point_of(loop, 1)) / 2.0;
    // The largest takes a hole whose side lies on its own.
    const auto around = std::find_if(polygons.begin(), polygons.end() - 1, [&](const Polygon& one) {
      const auto& [low, high] = one.bounds;
      return one.area > area && low[0] <= p.x && p.x <= high[0] && low[1] <= p.y &&
             p.y <= high[1] && holds(*one.outer, p);
    });
    around->holes += ',' + json_positions(loop);
  }
  std::vector<std::string> texts(polygons.size());
  std::ranges::transform(polygons, texts.begin(), [](const Polygon& polygon) {
    return fmt::format("[{}{}]", json_positions(*polygon.outer), polygon.holes);
  });
  return texts;
}

}  // namespace

DrawingAxes axes_for(const v1::Plane& plane, std::optional<client::Vector> up) {
  const glm::dvec3 normal = unit({plane.normal().x(), plane.normal().y(), plane.normal().z()});
  if (normal == glm::dvec3(0)) throw UsageError("--plane: A, B and C are all 0");
  if (!up) up = normal.x == 0 && normal.z == 0 ? client::Vector{0, 0, -1} : client::Vector{0, 1, 0};
  const glm::dvec3 right = unit(glm::cross(glm::make_vec3(up->data()), normal));
  if (right == glm::dvec3(0)) throw UsageError("--up: must not lie along the plane's normal");
  const glm::dvec3 upward = glm::cross(normal, right);
  return {{right.x, right.y, right.z}, {upward.x, upward.y, upward.z}};
}

SectionDrawing::SectionDrawing(const v1::SectionResponse& section, const DrawingAxes& axes) {
  for (const v1::Outline& outline : section.outlines()) {
    if (cuts_.empty() || cuts_.back().object_id != outline.object_id()) {
      cuts_.push_back({outline.object_id(), {}, {}});
    }
    Line& line = (outline.closed() ? cuts_.back().loops : cuts_.back().open_chains).emplace_back();
    const int count = outline.positions_size() / 3;
    for (int i = 0; i < count + (outline.closed() ? 1 : 0); ++i) {
      const glm::dvec3 point = glm::make_vec3(&outline.positions().at(3 * (i % count)));
      for (const client::Vector& axis : {axes.right, axes.up}) {
        line.push_back(glm::dot(point, glm::make_vec3(axis.data())) + 0.0);
      }
    }
  }
}

std::string SectionDrawing::summary() const {
  std::size_t loops = 0;
  std::size_t open_chains = 0;
  for (const Cut& cut : cuts_) {
    loops += cut.loops.size();
    open_chains += cut.open_chains.size();
  }
  return fmt::format("{}: {}, {}\n", counted(cuts_.size(), "object"), counted(loops, "loop"),
                     counted(open_chains, "open chain"));
}

void SectionDrawing::write_table(Output& out) const {
  Table rows = {{"OBJECT", "LOOPS", "OPEN", "AREA"}};
  for (const Cut& cut : cuts_) {
    double area = 0;
    for (const Line& loop : cut.loops) area += area_of(loop);
    rows.push_back({cut.object_id, grouped(cut.loops.size()), grouped(cut.open_chains.size()),
                    fmt::format("{:.10g}", area)});
  }
  if (!cuts_.empty()) out.write(format_table(rows) + '\n');
  out.write(summary());
}

void SectionDrawing::write_svg(Output& out) const {
  constexpr std::string_view closed = "#333333";
  constexpr std::string_view open = "#d55e00";
  LinePicture::Frame frame;
  for (const Cut& cut : cuts_) {
    for (const Line& line : cut.loops) frame.include(line);
    for (const Line& line : cut.open_chains) frame.include(line);
  }
  LinePicture picture(frame, {{closed, "closed loop"}, {open, "open chain"}},
                      [&](std::string_view text) { out.write(text); });
  picture.set_pen(closed, 1);
  for (const Cut& cut : cuts_) picture.draw_area(cut.loops, xml_text(cut.object_id));
  picture.set_pen(open, 1.5);
  for (const Cut& cut : cuts_) {
    for (const Line& line : cut.open_chains) picture.draw_line(line, xml_text(cut.object_id));
  }
  picture.finish();
}

void SectionDrawing::write_geojson(Output& out) const {
  out.write(R"({"type":"FeatureCollection","features":[)");
  std::string_view separator = "\n";
  const auto write = [&](const Cut& cut, const char* type, const std::vector<std::string>& parts) {
    if (parts.empty()) return;
    out.write(fmt::format(R"({}{{"type":"Feature","properties":{{"name":{}}},)"
                          R"("geometry":{{"type":"{}","coordinates":[{}]}}}})",
                          std::exchange(separator, ",\n"), json_string(cut.object_id), type,
                          fmt::join(parts, ",")));
  };
  for (const Cut& cut : cuts_) {
    write(cut, "MultiPolygon", polygons_of(cut.loops));
    std::vector<std::string> chains(cut.open_chains.size());
    std::ranges::transform(cut.open_chains, chains.begin(),
                           [](const Line& line) { return json_positions(line); });
    write(cut, "MultiLineString", chains);
  }
  out.write("\n]}\n");
}

}  // namespace hitscan::cli
