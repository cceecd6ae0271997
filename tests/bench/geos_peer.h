#pragma once

#include <geos_c.h>

#include <memory>
#include <vector>

#include "tests/bench/segment_inputs.h"

namespace hitscan::bench {

/// GEOS's STRtree, with `GEOSSegmentIntersection` for each pair of boxes that overlap.
class GeosPeer {
 public:
  /// Makes the geometries, which a user of GEOS has already. `drawing` must outlive this.
  explicit GeosPeer(const Drawing& drawing);
  GeosPeer(const GeosPeer&) = delete;
  GeosPeer& operator=(const GeosPeer&) = delete;
  ~GeosPeer();

  /// Builds a tree, and queries it from the threads of the caller's arena. The meetings come in no
  /// order.
  void find(Meetings& meetings);

 private:
  struct Line {
    GEOSGeometry* geometry;
    const double* xy;
    std::uint32_t index;
  };

  static void query(GEOSContextHandle_t context, GEOSSTRtree* tree, const Line& line,
                    Meetings& meetings);

  GEOSContextHandle_t context_ = GEOS_init_r();
  std::vector<Line> lines_;
};

/// GEOS's two ways of noding lines. Each runs on one thread.
class GeosNoder {
 public:
  using Geometry = std::shared_ptr<GEOSGeometry>;

  explicit GeosNoder(const Drawing& drawing);

  [[nodiscard]] Geometry node() const { return own(GEOSNode_r(context_.get(), lines_.get())); }
  [[nodiscard]] Geometry unite() const {
    return own(GEOSUnaryUnion_r(context_.get(), lines_.get()));
  }

  [[nodiscard]] double length_of(const Geometry& lines) const;

 private:
  /// Throws for null, which is how GEOS fails.
  [[nodiscard]] Geometry own(GEOSGeometry* geometry) const;

  std::shared_ptr<GEOSContextHandle_HS> context_{GEOS_init_r(), GEOS_finish_r};
  Geometry lines_;
};

}  // namespace hitscan::bench
