#include "tests/bench/geos_peer.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <memory>
#include <stdexcept>

namespace hitscan::bench {
namespace {

constexpr std::size_t node_capacity = 10;  // As GEOS advises.

/// A context serves one thread.
struct Worker {
  std::unique_ptr<GEOSContextHandle_HS, decltype(&GEOS_finish_r)> context{GEOS_init_r(),
                                                                          GEOS_finish_r};
  Meetings meetings;
};

/// Passes a lambda as GEOS's callback, with the lambda itself as the user's data.
template <class Item, class Visit>
GEOSQueryCallback callback_for(const Visit& /*visit*/) {
  return [](void* item, void* visit) { (*static_cast<Visit*>(visit))(*static_cast<Item*>(item)); };
}

}  // namespace

GeosPeer::GeosPeer(const Drawing& drawing) {
  for (std::uint32_t i = 0; i < drawing.size() / 4; ++i) {
    const double* const xy = &drawing[4 * std::size_t{i}];
    GEOSCoordSequence* const ends = GEOSCoordSeq_copyFromBuffer_r(context_, xy, 2, 0, 0);
    lines_.push_back({GEOSGeom_createLineString_r(context_, ends), xy, i});
  }
}

GeosPeer::~GeosPeer() {
  for (const Line& line : lines_) GEOSGeom_destroy_r(context_, line.geometry);
  GEOS_finish_r(context_);
}

void GeosPeer::find(Meetings& meetings) {
  GEOSSTRtree* const tree = GEOSSTRtree_create_r(context_, node_capacity);
  for (Line& line : lines_) GEOSSTRtree_insert_r(context_, tree, line.geometry, &line);
  // The first query builds the tree, which threads may then share.
  GEOSSTRtree_query_r(context_, tree, lines_.at(0).geometry, [](void*, void*) {}, nullptr);

  // Queries in the order of the leaves find most of what they need in the cache.
  std::vector<const Line*> leaves;
  leaves.reserve(lines_.size());
  auto list = [&](const Line& line) { leaves.push_back(&line); };
  GEOSSTRtree_iterate_r(context_, tree, callback_for<Line>(list), &list);

  tbb::enumerable_thread_specific<Worker> workers;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, leaves.size()), [&](const auto& range) {
    Worker& worker = workers.local();
    for (std::size_t i = range.begin(); i < range.end(); ++i) {
      query(worker.context.get(), tree, *leaves[i], worker.meetings);
    }
  });
  GEOSSTRtree_destroy_r(context_, tree);

  meetings.clear();
  for (const Worker& worker : workers) {
    meetings.insert(meetings.end(), worker.meetings.begin(), worker.meetings.end());
  }
}

void GeosPeer::query(GEOSContextHandle_t context, GEOSSTRtree* tree, const Line& line,
                     Meetings& meetings) {
  auto test = [&](const Line& other) {
    if (&other <= &line) return;
    const double* const p = line.xy;
    const double* const q = other.xy;
    Meeting meeting{line.index, other.index, 0, 0};
    if (GEOSSegmentIntersection_r(context, p[0], p[1], p[2], p[3], q[0], q[1], q[2], q[3],
                                  &meeting.x, &meeting.y) == 1) {
      meetings.push_back(meeting);
    }
  };
  GEOSSTRtree_query_r(context, tree, line.geometry, callback_for<Line>(test), &test);
}

GeosNoder::GeosNoder(const Drawing& drawing) {
  std::vector<GEOSGeometry*> lines;
  for (std::size_t i = 0; i < drawing.size(); i += 4) {
    lines.push_back(GEOSGeom_createLineString_r(
        context_.get(), GEOSCoordSeq_copyFromBuffer_r(context_.get(), &drawing[i], 2, 0, 0)));
  }
  lines_ = own(GEOSGeom_createCollection_r(context_.get(), GEOS_MULTILINESTRING, lines.data(),
                                           static_cast<unsigned>(lines.size())));
}

double GeosNoder::length_of(const Geometry& lines) const {
  double length = 0;
  GEOSLength_r(context_.get(), lines.get(), &length);
  return length;
}

GeosNoder::Geometry GeosNoder::own(GEOSGeometry* geometry) const {
  if (geometry == nullptr) throw std::runtime_error("GEOS failed to node the lines");
  return {geometry,
          [context = context_](GEOSGeometry* owned) { GEOSGeom_destroy_r(context.get(), owned); }};
}

}  // namespace hitscan::bench
