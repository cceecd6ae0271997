#include "handlers/messages/segment_reader.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/planar/loose_ends.h"
#include "handlers/limits.h"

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

/// A bit for each value of an enum that a list names. An empty list names all.
template <std::size_t Size>
std::bitset<Size> read_choices(std::span<const int> values, const Field& field, const char* type) {
  std::bitset<Size> chosen;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] <= 0 || std::cmp_greater_equal(values[i], Size)) {
      field.at(i).refuse("is {}, which names no {}", values[i], type);
    }
    chosen.set(values[i]);
  }
  return values.empty() ? chosen.set() : chosen;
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

void require_segments(v1::Extent extent, const Field& field, std::string_view because) {
  if (read_extent(extent, field) == Extent::segment) return;
  field.refuse("is {}, but only segments {}", Extent_Name(extent), because);
}

}  // namespace

SetReader::SetReader(const Field& field, v1::Extent extent)
    : field_(field), extent_(read_extent(extent, field / "extent")) {}

void SetReader::add(const v1::SegmentSet& part) {
  (field_ / "coords")
      .check_size((coords_.size() + part.coords_size()) / 2, limits::segment_points, "points",
                  "ask about one region at a time");
  check_numbers(span_of(part.coords()), field_ / "coords", coords_.size());
  // Room that is never touched costs no memory, and longer strides copy less.
  const std::size_t size = coords_.size() + part.coords_size();
  if (size > coords_.capacity()) coords_.reserve(coords_.empty() ? size : 8 * size);
  coords_.resize(size);
  std::ranges::copy_backward(span_of(part.coords()), coords_.end());
  polyline_sizes_.insert(polyline_sizes_.end(), part.polyline_sizes().begin(),
                         part.polyline_sizes().end());
}

SegmentSet SetReader::finish() const {
  if (polyline_sizes_.empty() && coords_.size() % 4 != 0) {
    (field_ / "coords")
        .refuse("has {} numbers, but with no polyline_sizes every 4 are a segment", coords_.size());
  }
  if (coords_.size() % 2 != 0) {
    (field_ / "coords").refuse("has {} numbers, but each point has 2", coords_.size());
  }
  if (!polyline_sizes_.empty()) {
    check_polylines(polyline_sizes_, coords_.size() / 2, field_ / "polyline_sizes");
  }

  SegmentSet set(coords_, polyline_sizes_, extent_);
  for (std::size_t i = 0; extent_ != Extent::segment && i < set.size(); ++i) {
    if (!set[i].is_point()) continue;
    (field_ / "coords")
        .refuse("gives {} {} two equal points, so it has no direction",
                extent_ == Extent::ray ? "ray" : "line", i);
  }
  return set;
}

IntersectReader::IntersectReader(const v1::IntersectSegmentsRequest& first_part)
    : a_("a", first_part.a().extent()),
      b_("b", first_part.b().extent()),
      pairwise_(first_part.pairwise()),
      loose_ends_(first_part.loose_ends()),
      tolerance_(read_length(first_part.tolerance(), "tolerance")),
      filter_{read_choices<v1::Contact_ARRAYSIZE>(span_of(first_part.contacts()), "contacts",
                                                  "Contact"),
              first_part.interior_joins()},
      columns_(read_choices<v1::IntersectionColumn_ARRAYSIZE>(span_of(first_part.columns()),
                                                              "columns", "IntersectionColumn")) {
  if (loose_ends_) {
    if (pairwise_ || !first_part.contacts().empty() || first_part.interior_joins()) {
      Field("loose_ends").refuse("does not go with pairwise, contacts or interior_joins");
    }
    require_segments(first_part.a().extent(), "a.extent", "have loose ends");
    require_segments(first_part.b().extent(), "b.extent", "have loose ends");
    if (tolerance_ == 0) tolerance_ = planar::any_distance;
  }
  add(first_part);
}

void IntersectReader::add(const v1::IntersectSegmentsRequest& part) {
  a_.add(part.a());
  b_.add(part.b());
  has_b_ |= part.has_b();
}

SegmentQuestion IntersectReader::finish() const {
  SegmentQuestion question{a_.finish(), std::nullopt, pairwise_, loose_ends_,
                           tolerance_,  filter_,      columns_};
  if (has_b_) question.b = b_.finish();
  if (pairwise_ && !has_b_) Field("b").refuse("is required with pairwise");
  if (pairwise_ && question.a.size() != question.b->size()) {
    Field("b").refuse("has {} segments, but pairwise needs as many as a has, {}",
                      question.b->size(), question.a.size());
  }
  return question;
}

SplitReader::SplitReader(const v1::SplitSegmentsRequest& first_part)
    : lines_("lines", first_part.lines().extent()),
      options_{.grid_size = read_length(first_part.grid_size(), "grid_size"),
               .max_gap = read_length(first_part.max_gap(), "max_gap")} {
  require_segments(first_part.lines().extent(), "lines.extent", "can be split");
  if (first_part.has_height_tolerance()) {
    options_.height_tolerance = read_length(first_part.height_tolerance(), "height_tolerance");
  }
  add(first_part);
}

void SplitReader::add(const v1::SplitSegmentsRequest& part) {
  lines_.add(part.lines());
  const Field field("heights");
  field.check_size(heights_.size() + part.heights_size(), limits::segment_points, "heights",
                   "split one region at a time");
  for (const double height : part.heights()) {
    if (std::isinf(height)) {
      field.at(heights_.size()).refuse("is {}, but must be finite, or NaN for none", height);
    }
    heights_.push_back(height);
  }
}

SplitQuestion SplitReader::finish() const {
  double largest = 0;
  for (const double number : lines_.coords()) largest = std::max(largest, std::abs(number));
  const double least = std::max(largest * limits::finest_grid, limits::least_grid_size);
  if (options_.grid_size > 0 && options_.grid_size < least) {
    Field("grid_size")
        .refuse("is {}, which is finer than doubles are at coordinates up to {}; the least is {}",
                options_.grid_size, largest, least);
  }
  SplitQuestion question{lines_.finish(), options_};
  question.options.heights = heights_;
  if (!heights_.empty() && 2 * heights_.size() != lines_.coords().size()) {
    Field("heights").refuse("has {} numbers, but lines has {} points", heights_.size(),
                            lines_.coords().size() / 2);
  }
  return question;
}

}  // namespace hitscan::api
