#include "core/queries/select/area.h"

#include <algorithm>
#include <unordered_set>

#include "core/queries/render/render.h"
#include "core/queries/select/outline.h"
#include "core/queries/tessellation.h"
#include "core/queries/visibility.h"

namespace hitscan {
namespace {

std::vector<Vec2> corners_about(Vec2 center, const Area& area, const Viewport& viewport) {
  std::vector<Vec2> corners = area.outline;
  if (corners.size() == 2) {
    // What lies exactly on a side is inside, however it is rounded.
    const double margin = (viewport.width + viewport.height) * 0x1p-42;
    const auto [min, max] = Rectangle::around(corners);
    const std::array rectangle = Rectangle{min - margin, max + margin}.corners();
    corners.assign(rectangle.begin(), rectangle.end());
  }
  for (Vec2& corner : corners) corner -= center;
  return corners;
}

class Selection {
 public:
  Selection(const Scene& scene, const Camera& camera, const Area& area, const Filter& filter,
            const CancellationCheck& check_cancelled)
      : area_(area),
        bounds_(Rectangle::around(area.outline)),
        center_((bounds_.min + bounds_.max) * 0.5),
        outline_(corners_about(center_, area, camera.viewport())),
        visibility_(scene, camera, center_, bounds_.max - center_, filter, check_cancelled) {
    if (area.visible_only) find_visible_surfaces(camera, check_cancelled);
    for_each_overlapping(
        scene.tlas(), query_frame(), [&](const OrientedBox& box) { return overlap_of(box); },
        [&](const InstanceFrame& frame, bool is_inside) {
          if (is_chosen(frame, is_inside)) chosen_.push_back(&frame.instance());
        });
  }

  [[nodiscard]] std::vector<const Instance*> objects() && { return std::move(chosen_); }

 private:
  /// A kind of point, which an object either has or lacks.
  enum class Goal : std::uint8_t { inside, outside, inside_and_visible };

  [[nodiscard]] const QueryFrame& query_frame() const { return visibility_.query_frame(); }

  void find_visible_surfaces(const Camera& camera, const CancellationCheck& check_cancelled) {
    const Viewport crop = area_.pixels_in(camera.viewport());
    const Picture picture{visibility_.scene(), camera, query_frame().filter, std::nullopt, crop};

    const auto width = static_cast<std::size_t>(crop.width);
    const auto height = static_cast<std::size_t>(crop.height);
    constexpr std::size_t band_height = Area::rows_at_a_time;
    std::vector<double> distances;
    std::vector<const Instance*> objects;
    std::vector<std::int32_t> faces;
    const Instance* last_visible = nullptr;
    for (std::size_t top = 0; top < height; top += band_height) {
      const std::size_t count = width * std::min(band_height, height - top);
      distances.resize(count);
      objects.resize(count);
      faces.resize(count);
      picture.render(top, {distances, objects, faces, {}}, check_cancelled);
      for (std::size_t i = 0; i < count; ++i) {
        if (objects[i] == nullptr || objects[i] == last_visible) continue;
        visibility_.count_step();
        const Vec2 pixel(crop.x_of_column(i % width), crop.y_of_row(top + i / width));
        if (!visible_.contains(objects[i]) && !outline_.holds(pixel - center_)) continue;
        visible_.insert(last_visible = objects[i]);
      }
    }
  }

  [[nodiscard]] bool is_chosen(const InstanceFrame& frame, bool is_all_inside) {
    visibility_.count_step();
    const Instance& instance = frame.instance();
    bool reaches_in = false;
    if (!area_.visible_only) {
      reaches_in = (is_all_inside && !frame.culls()) || has(frame, Goal::inside);
    } else if (instance.topology() == Topology::faces) {
      reaches_in = visible_.contains(&instance);
    } else {
      reaches_in = has(frame, Goal::inside_and_visible);
    }
    return reaches_in && (!area_.fully_inside || is_all_inside || !has(frame, Goal::outside));
  }

  [[nodiscard]] Overlap overlap_of(const OrientedBox& box) {
    visibility_.count_step();
    bool is_in_frustum = true;
    for (const Plane& plane : visibility_.frustum()) {
      const auto [low, high] = box.heights_over(plane);
      if (high < 0) return Overlap::none;
      is_in_frustum &= low >= 0;
    }
    const Projection& projection = visibility_.projection();
    const OrientedBox::Range w = box.heights_over(projection.w);
    if (!is_in_frustum || !(w.low > 0)) return Overlap::some;

    const OrientedBox::Range x = box.heights_over(projection.x);
    const OrientedBox::Range y = box.heights_over(projection.y);
    const Vec2 low(x.low, y.low);
    const Vec2 high(x.high, y.high);
    const std::array extremes{low / w.low, low / w.high, high / w.low, high / w.high};
    return outline_.overlap(Rectangle::around(extremes).corners());
  }

  [[nodiscard]] bool has(const InstanceFrame& frame, Goal goal) {
    return frame.mesh() != nullptr ? mesh_has(frame, goal) : solid_has(frame, goal);
  }

  [[nodiscard]] bool solid_has(const InstanceFrame& frame, Goal goal) {
    const Tessellation solid(frame);
    for (const Feature feature : solid.features()) {
      for (std::vector<Patch> patches = solid.patches_of(feature); !patches.empty();) {
        const Patch patch = patches.back();
        patches.pop_back();
        ConvexPolygon polygon = solid.polygon(patch);
        if (!may_have(polygon, goal)) continue;
        if (solid.is_fine(patch)) return true;
        solid.subdivide(patch, patches);
      }
    }
    return false;
  }

  [[nodiscard]] bool mesh_has(const InstanceFrame& frame, Goal goal) {
    const bool needs_visible = goal == Goal::inside_and_visible;
    const auto test = [&](const OrientedBox& box) {
      return overlap_of(box) != (goal == Goal::outside ? Overlap::all : Overlap::none) &&
             !(needs_visible && visibility_.is_occluded(box));
    };
    return any_overlapping(frame, test, [&](const Primitive& primitive) {
      ConvexPolygon polygon = frame.polygon(primitive);
      polygon.clip(query_frame().clip_planes);
      return may_have(polygon, goal) &&
             (!needs_visible || is_visible({&frame.instance(), primitive}, polygon));
    });
  }

  /// Certain for a flat polygon. It is left clipped to the frustum.
  [[nodiscard]] bool may_have(ConvexPolygon& polygon, Goal goal) {
    visibility_.count_step();
    if (goal == Goal::outside && may_leave_frustum(polygon)) return true;
    polygon.clip(visibility_.frustum());
    if (polygon.empty()) return false;

    const Projection& projection = visibility_.projection();
    std::array<Vec2, ConvexPolygon::capacity> room;
    const std::span projected = std::span(room).first(polygon.vertices().size());
    double nearest_w = infinity;
    double farthest_out = 0;
    for (std::size_t i = 0; i < projected.size(); ++i) {
      projected[i] = projection.project(polygon.vertices()[i].at);
      nearest_w = std::min(nearest_w, projection.w.height_of(polygon.vertices()[i].at));
      farthest_out = std::max(farthest_out, glm::length(projected[i]));
    }
    // From x' / w' - x / w = ((x' - x) - (x / w) (w' - w)) / w'.
    const double slack_w = polygon.chord_error_along(projection.w.normal);
    const double slack = polygon.chord_error_along(projection.x.normal) +
                         polygon.chord_error_along(projection.y.normal) + farthest_out * slack_w;
    if (slack > 0 && nearest_w <= slack_w) return true;
    const Overlap overlap =
        outline_.overlap(projected, slack > 0 ? slack / (nearest_w - slack_w) : 0);
    return overlap != (goal == Goal::outside ? Overlap::all : Overlap::none);
  }

  [[nodiscard]] bool may_leave_frustum(const ConvexPolygon& polygon) const {
    return std::ranges::any_of(visibility_.frustum(), [&](const Plane& plane) {
      const double slack = polygon.chord_error_along(plane.normal);
      return std::ranges::any_of(polygon.vertices(), [&](const Vertex& vertex) {
        return plane.height_of(vertex.at) < slack;
      });
    });
  }

  /// For a line or a point within the frustum.
  [[nodiscard]] bool is_visible(PointCandidate point, const ConvexPolygon& polygon) {
    const Projection& projection = visibility_.projection();
    const Vertex& a = polygon.vertices().front();
    const Vertex& b = polygon.vertices().back();
    if (visibility_.is_occluded(a.at, b.at)) return false;
    const double length = glm::distance(projection.project(a.at), projection.project(b.at));
    const int steps = static_cast<int>(std::ceil(std::min(length, 2.0 * limits::image_side)));
    for (int step = 0; step <= steps; ++step) {
      visibility_.count_step();
      const double fraction = step == 0 ? 0 : static_cast<double>(step) / steps;
      point.vertex = mix(a, b, projection.undo_perspective(a.at, b.at, fraction));
      if (outline_.holds(projection.project(point.vertex.at)) && visibility_.is_visible(point))
        return true;
    }
    return false;
  }

  const Area& area_;
  Rectangle bounds_;
  Vec2 center_;
  /// Relative to the centre.
  Outline outline_;
  Visibility visibility_;
  std::unordered_set<const Instance*> visible_;
  std::vector<const Instance*> chosen_;
};

}  // namespace

Viewport Area::pixels_in(const Viewport& viewport) const {
  // Only the fraction of the viewport's corner places the pixels. Subtracting all of a far corner
  // would round the outline's ends apart.
  const Vec2 corner(std::fmod(viewport.x, 1), std::fmod(viewport.y, 1));
  const auto [min, max] = Rectangle::around(outline);
  const Vec2 first = glm::floor(min - corner);
  const Vec2 size = glm::max(glm::ceil(max - corner) - first, 1.0);
  return {corner.x + first.x, corner.y + first.y, size.x, size.y};
}

std::vector<const Instance*> objects_in(const Scene& scene, const Camera& camera, const Area& area,
                                        const Filter& filter,
                                        const CancellationCheck& check_cancelled) {
  std::vector<const Instance*> objects =
      Selection(scene, camera, area, filter, check_cancelled).objects();
  std::ranges::sort(objects, {}, &Instance::id);
  return objects;
}

}  // namespace hitscan
