#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/page_allocator.h"
#include "core/planar/contact_filter.h"
#include "core/planar/noding/split.h"
#include "handlers/messages/field.h"
#include "hitscan/v1/segments.pb.h"

namespace hitscan::api {

/// Checks the parts of a SegmentSet, and joins them.
class SetReader {
 public:
  SetReader(const Field& field, v1::Extent extent);

  void add(const v1::SegmentSet& part);

  /// The numbers so far.
  [[nodiscard]] std::span<const double> coords() const { return coords_; }

  /// The result reads its numbers from this reader.
  [[nodiscard]] SegmentSet finish() const;

 private:
  Field field_;
  Extent extent_;
  std::vector<double, HugePageAllocator<double>> coords_;
  std::vector<std::uint32_t> polyline_sizes_;
};

/// By their numbers.
using IntersectionColumns = std::bitset<v1::IntersectionColumn_ARRAYSIZE>;

/// Which segments a request asks about, and what it wants to know.
struct SegmentQuestion {
  [[nodiscard]] const SegmentSet& second_set() const { return b ? *b : a; }

  SegmentSet a;
  /// Empty: `a` against itself.
  std::optional<SegmentSet> b;
  /// `b` is there, and as long as `a`.
  bool pairwise;
  /// The pairs are those of `planar::loose_ends`.
  bool loose_ends;
  double tolerance;
  ContactFilter filter;
  IntersectionColumns columns;
};

/// Checks the parts of a request for intersections, and joins them.
class IntersectReader {
 public:
  explicit IntersectReader(const v1::IntersectSegmentsRequest& first_part);

  void add(const v1::IntersectSegmentsRequest& part);

  /// Of the numbers so far.
  [[nodiscard]] std::size_t bytes() const {
    return a_.coords().size_bytes() + b_.coords().size_bytes();
  }

  /// The result reads its numbers from this reader.
  [[nodiscard]] SegmentQuestion finish() const;

 private:
  SetReader a_;
  SetReader b_;
  bool has_b_ = false;
  bool pairwise_;
  bool loose_ends_;
  double tolerance_;
  ContactFilter filter_;
  IntersectionColumns columns_;
};

struct SplitQuestion {
  SegmentSet lines;
  SplitOptions options;
};

/// The same, for a request to split lines.
class SplitReader {
 public:
  explicit SplitReader(const v1::SplitSegmentsRequest& first_part);

  void add(const v1::SplitSegmentsRequest& part);
  [[nodiscard]] std::size_t bytes() const {
    return lines_.coords().size_bytes() + std::span(heights_).size_bytes();
  }
  [[nodiscard]] SplitQuestion finish() const;

 private:
  SetReader lines_;
  SplitOptions options_;
  std::vector<double> heights_;
};

}  // namespace hitscan::api
