#include "api/segment_reader.h"

#include <span>

#include "core/limits.h"

namespace hitscan::api {
namespace {

Extent read_extent(v1::Extent extent, const Field& field) {
  switch (extent) {
    case v1::EXTENT_UNSPECIFIED:
    case v1::EXTENT_SEGMENT:
      return Extent::segment;
    case v1::EXTENT_RAY:
      return Extent::ray;
    case v1::EXTENT_LINE:
      return Extent::line;
    default:
      field.refuse("is {}, which is no Extent", static_cast<int>(extent));
  }
}

void check_polylines(std::span<const std::uint32_t> sizes, std::size_t point_count,
                     const Field& field) {
  std::size_t total = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] < 2) field.at(i).refuse("is {}, but a polyline has at least 2 points", sizes[i]);
    total += sizes[i];
  }
  if (total != point_count) {
    field.refuse("adds up to {}, but coords has {} points", total, point_count);
  }
}

}  // namespace

SegmentReader::SegmentReader(const v1::IntersectSegmentsRequest& first_part)
    : a_{"a", read_extent(first_part.a().extent(), "a.extent")},
      b_{"b", read_extent(first_part.b().extent(), "b.extent")},
      pairwise_(first_part.pairwise()) {
  add(first_part);
}

void SegmentReader::add(const v1::IntersectSegmentsRequest& part) {
  a_.add(part.a());
  b_.add(part.b());
  has_b_ |= part.has_b();
}

SegmentQuestion SegmentReader::finish() const {
  SegmentQuestion question{a_.finish(), std::nullopt, pairwise_};
  if (has_b_) question.b = b_.finish();
  if (pairwise_ && !has_b_) b_.field.refuse("is required with pairwise");
  if (pairwise_ && question.a.size() != question.b->size()) {
    b_.field.refuse("has {} segments, but pairwise needs as many as a has, {}", question.b->size(),
                    question.a.size());
  }
  return question;
}

void SegmentReader::Arrays::add(const v1::SegmentSet& part) {
  (field / "coords")
      .check_size((coords.size() + part.coords_size()) / 2, limits::segment_points, "points",
                  "ask about one region at a time");
  check_numbers(span_of(part.coords()), field / "coords", coords.size());
  // Room that is never touched costs no memory, and longer strides copy less.
  const std::size_t size = coords.size() + part.coords_size();
  if (size > coords.capacity()) coords.reserve(coords.empty() ? size : 4 * size);
  coords.insert(coords.end(), part.coords().data(), part.coords().data() + part.coords_size());
  polyline_sizes.insert(polyline_sizes.end(), part.polyline_sizes().begin(),
                        part.polyline_sizes().end());
}

SegmentSet SegmentReader::Arrays::finish() const {
  if (polyline_sizes.empty() && coords.size() % 4 != 0) {
    (field / "coords")
        .refuse("has {} numbers, but with no polyline_sizes every 4 are a segment", coords.size());
  }
  if (coords.size() % 2 != 0) {
    (field / "coords").refuse("has {} numbers, but each point has 2", coords.size());
  }
  if (!polyline_sizes.empty()) {
    check_polylines(polyline_sizes, coords.size() / 2, field / "polyline_sizes");
  }

  SegmentSet set(coords, polyline_sizes, extent);
  for (std::size_t i = 0; extent != Extent::segment && i < set.size(); ++i) {
    if (!set[i].is_point()) continue;
    (field / "coords")
        .refuse("gives {} {} two equal points, so it has no direction",
                extent == Extent::ray ? "ray" : "line", i);
  }
  return set;
}

}  // namespace hitscan::api
