#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "api/field.h"
#include "core/segments/segment_set.h"
#include "hitscan/v1/segments.pb.h"

namespace hitscan::api {

/// Which segments a request asks about.
struct SegmentQuestion {
  SegmentSet a;
  /// Empty: `a` against itself.
  std::optional<SegmentSet> b;
  /// `b` is there, and as long as `a`.
  bool pairwise;
};

/// Checks the parts of a request about segments, and joins them.
class SegmentReader {
 public:
  explicit SegmentReader(const v1::IntersectSegmentsRequest& first_part);

  void add(const v1::IntersectSegmentsRequest& part);

  /// Of the numbers so far.
  [[nodiscard]] std::size_t bytes() const {
    return (a_.coords.size() + b_.coords.size()) * sizeof(double);
  }

  /// The result reads its numbers from this reader.
  [[nodiscard]] SegmentQuestion finish() const;

 private:
  struct Arrays {
    Field field;
    Extent extent;
    std::vector<double> coords{};
    std::vector<std::uint32_t> polyline_sizes{};

    void add(const v1::SegmentSet& part);
    [[nodiscard]] SegmentSet finish() const;
  };

  Arrays a_;
  Arrays b_;
  bool has_b_ = false;
  bool pairwise_;
};

}  // namespace hitscan::api
