#include "core/queries/closest/closest.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <vector>

#include <glm/gtc/type_ptr.hpp>

#include "core/bvh/best_first_traversal.h"
#include "core/queries/body.h"
#include "core/queries/closest/instance_point.h"

namespace hitscan {
namespace {

class ClosestPointQuery {
 public:
  ClosestPointQuery(const Scene& scene, const QueryFrame& frame,
                    const CancellationCheck& check_cancelled)
      : search_(check_cancelled), distance_(frame.filter.max_distance) {
    rejected_count_ = for_each_within(scene.tlas(), frame, distance_,
                                      [&](const InstanceFrame& in) { visit(in); });
  }

  [[nodiscard]] const PointCandidate& best() const { return best_; }
  [[nodiscard]] double distance() const { return distance_; }
  [[nodiscard]] std::size_t rejected_count() const { return rejected_count_; }

 private:
  void visit(const InstanceFrame& frame) {
    const Instance& instance = frame.instance();
    const PointCandidate& point = search_.find(frame, distance_);
    if (point.instance == nullptr) return;

    // No instance is nearer than its bounds, so the BVH cannot change the answer even by rounding.
    const double distance =
        std::max(glm::length(point.vertex.at),
                 distance_to(instance.extent().bounds, frame.query_frame().origin));
    const bool wins_a_tie = best_.instance == nullptr || instance.id() < best_.instance->id();
    if (distance > distance_ || (distance == distance_ && !wins_a_tie)) return;
    best_ = point;
    distance_ = distance;
  }

  InstancePointSearch search_;
  std::size_t rejected_count_ = 0;
  PointCandidate best_;
  double distance_;
};

/// Whether a closed object that the filter admits has the frame's origin inside it.
bool is_enclosed(const Scene& scene, const QueryFrame& frame,
                 const CancellationCheck& check_cancelled) {
  const OrientedBox point{Vec3(0), Matrix3(0), 0};
  if (frame.clips_all_of(point)) return false;
  double t_max = 1;
  for_each_along(scene.tlas(), frame, {point}, t_max, [&](const InstanceFrame& candidate) {
    if (Body(candidate, check_cancelled).encloses(frame.origin)) t_max = -1;
  });
  return t_max < 0;
}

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

void negate_inside(const Scene& scene, std::span<const double> points, const Filter& filter,
                   std::span<double> distances, const CancellationCheck& check_cancelled) {
  // With no surface left out, none lies between two points whose empty balls overlap.
  const bool balls_are_empty = filter.clip_planes.empty() && filter.sides == Sides::both;
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, distances.size(), 256), [&](const auto& range) {
        Vec3 last(0);
        double last_radius = -infinity;
        bool is_inside = false;
        for (std::size_t i = range.begin(); i < range.end(); ++i) {
          if (i % 64 == 0) check_cancelled();
          const Vec3 point = vector_at(&points[3 * i]);
          const double distance = std::min(distances[i], filter.max_distance);
          const double radius =
              0.99 * std::min(distance, limits::coordinate) - 0x1p-30 * max_norm(point);
          if (!balls_are_empty || radius <= 0 || last_radius <= 0 ||
              glm::distance(point, last) >= radius + last_radius) {
            is_inside =
                is_enclosed(scene, QueryFrame(point, std::nullopt, filter), check_cancelled);
          }
          last = point;
          last_radius = radius;
          if (is_inside) distances[i] = 0 - distances[i];
        }
      });
}

}  // namespace hitscan
