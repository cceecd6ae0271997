#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/output/result_output.h"
#include "hitscan/camera.h"
#include "hitscan/v1/volumes.pb.h"

namespace hitscan::cli {

/// Unit vectors in a plane.
struct DrawingAxes {
  client::Vector right;
  client::Vector up;
};

/// As seen from where the normal points. Without `up`, as a camera does it: y, or else -z. Throws
/// `UsageError` for a zero normal, or an `up` along it.
[[nodiscard]] DrawingAxes axes_for(const v1::Plane& plane, std::optional<client::Vector> up);

/// A section in the two dimensions of its plane, in world units.
class SectionDrawing {
 public:
  /// x, y of each point. A loop repeats its first.
  using Line = std::vector<double>;

  struct Cut {
    std::string object_id;
    std::vector<Line> loops;
    std::vector<Line> open_chains;
  };

  /// No outline `continues`.
  SectionDrawing(const v1::SectionResponse& section, const DrawingAxes& axes);

  [[nodiscard]] std::string summary() const;
  void write_table(Output& out) const;
  void write_svg(Output& out) const;
  void write_geojson(Output& out) const;

 private:
  std::vector<Cut> cuts_;
};

}  // namespace hitscan::cli
