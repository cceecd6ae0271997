#include "core/queries/closest/closest.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "core/bvh/best_first_traversal.h"
#include "core/queries/closest/solid_point.h"
#include "core/queries/point_candidate.h"

namespace hitscan {
namespace {

class ClosestPointQuery {
 public:
  ClosestPointQuery(const Scene& scene, const QueryFrame& frame,
                    const CancellationCheck& check_cancelled)
      : check_cancelled_(check_cancelled), distance_(frame.filter.max_distance) {
    rejected_count_ = for_each_within(scene.tlas(), frame, distance_,
                                      [&](const InstanceFrame& in) { visit(in); });
  }

  [[nodiscard]] const PointCandidate& best() const { return best_; }
  [[nodiscard]] double distance() const { return distance_; }
  [[nodiscard]] std::size_t rejected_count() const { return rejected_count_; }

 private:
  void visit(const InstanceFrame& frame) {
    const Instance& instance = frame.instance();
    in_instance_ = {};
    square_ = distance_ * distance_ * (1 + 8 * unit_roundoff);
    if (frame.mesh() != nullptr) {
      for_each_within(frame, square_, [&](const Primitive& primitive) { visit(frame, primitive); });
    } else {
      count_work(64);
      const Tessellation solid(frame);
      for (const Feature feature : solid.features()) {
        const std::optional<Vertex> vertex =
            closest_point(frame, solid, feature, std::sqrt(square_));
        if (vertex) offer({&instance, std::nullopt, feature, *vertex});
      }
    }
    if (in_instance_.instance == nullptr) return;

    // No instance is nearer than its bounds, so the BVH cannot change the answer even by rounding.
    const double distance = std::max(
        std::sqrt(square_), distance_to(instance.extent().bounds, frame.query_frame().origin));
    const bool wins_a_tie = best_.instance == nullptr || instance.id() < best_.instance->id();
    if (distance > distance_ || (distance == distance_ && !wins_a_tie)) return;
    best_ = in_instance_;
    distance_ = distance;
  }

  void visit(const InstanceFrame& frame, const Primitive& primitive) {
    count_work(1);
    if (is_surely_farther(frame, primitive.triangle)) return;
    ConvexPolygon polygon = frame.polygon(primitive);
    polygon.clip(frame.query_frame().clip_planes);
    if (!polygon.empty()) offer({&frame.instance(), primitive, Feature::whole, polygon.nearest()});
  }

  /// By a plane that faces the origin, and has the whole triangle behind it.
  [[nodiscard]] bool is_surely_farther(const InstanceFrame& frame, const Triangle& triangle) const {
    const Vec3 a = frame.vertex(triangle.a).at;
    const Vec3 b = frame.vertex(triangle.b).at;
    const Vec3 c = frame.vertex(triangle.c).at;
    const Vec3 toward = a + b + c;
    const double depth = smallest({glm::dot(a, toward), glm::dot(b, toward), glm::dot(c, toward)});
    return depth > 0 && depth * depth > square_ * glm::dot(toward, toward) * (1 + 0x1p-30);
  }

  void offer(const PointCandidate& point) {
    const double square = glm::dot(point.vertex.at, point.vertex.at);
    const bool wins_a_tie =
        in_instance_.instance == nullptr || point.number() < in_instance_.number();
    if (square > square_ || (square == square_ && !wins_a_tie)) return;
    in_instance_ = point;
    square_ = square;
  }

  void count_work(std::size_t effort) {
    effort_ += effort;
    if (effort_ < 1024) return;
    effort_ = 0;
    check_cancelled_();
  }

  const CancellationCheck& check_cancelled_;
  std::size_t effort_ = 0;
  std::size_t rejected_count_ = 0;
  PointCandidate best_;
  double distance_;
  /// The best on the current instance, and its squared distance or that which it must beat.
  PointCandidate in_instance_;
  double square_ = infinity;
};

}  // namespace

void find_closest_points(const Scene& scene, std::span<const double> points, const Filter& filter,
                         const HitColumns& columns, std::span<double> positions,
                         const CancellationCheck& check_cancelled) {
  const std::size_t count = columns.distances.size();
  const std::size_t object_count = scene.objects().size();
  Scene searched = scene.narrowed(filter, std::min(4 * count + 64, object_count / 16));
  std::atomic<std::size_t> rejected_count = 0;
  std::vector<std::uint8_t> is_answered(count);

  const auto answer = [&](std::size_t i) {
    is_answered[i] = 1;
    const QueryFrame query_frame(glm::make_vec3(&points[3 * i]), std::nullopt, filter);
    const ClosestPointQuery query(searched, query_frame, check_cancelled);
    if (query.rejected_count() > 64) rejected_count += query.rejected_count();
    const PointCandidate& point = query.best();
    const Vec3 position = point.instance != nullptr ? point.position() : Vec3(0);
    std::copy_n(glm::value_ptr(position), 3, &positions[3 * i]);
    if (point.instance == nullptr) return columns.set_misses(i, 1);
    columns.set(i, query.distance(), point.instance,
                point.primitive ? static_cast<std::int32_t>(point.primitive->face) : -1);
    if (!columns.normals.empty()) columns.set_normal(i, point.normal(query_frame));
  };
  const auto answer_until = [&](std::size_t max_rejected) {
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, count, 64),
        [&](const auto& range) {
          check_cancelled();
          for (std::size_t i = range.begin(); i < range.end(); ++i) {
            if (is_answered[i] == 0 && rejected_count <= max_rejected) answer(i);
          }
        },
        tbb::simple_partitioner());
  };

  // A search comes to every nearer object that no mask rules out, as when a filter skips most of a
  // scene. Once that has cost as much as a TLAS of the rest would, the other points get one.
  const std::size_t max_rejected = object_count / 2;
  answer_until(max_rejected);
  if (rejected_count <= max_rejected) return;
  searched = scene.narrowed(filter, object_count);
  answer_until(std::numeric_limits<std::size_t>::max());
}

}  // namespace hitscan
