#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "client/formats/unpacking_allowance.h"

namespace draco {
class PointCloud;
}

namespace hitscan::formats {

/// The geometry of a primitive that has KHR_draco_mesh_compression. Each call throws `ReadError`.
class DracoGeometry {
 public:
  DracoGeometry(std::string_view encoded, UnpackingAllowance& allowance);

  /// Of its triangles. Empty for points.
  [[nodiscard]] std::vector<std::uint32_t> indices() const;

  /// `width` numbers for each vertex. Integers are not normalised.
  [[nodiscard]] std::vector<double> attribute(std::uint32_t id, std::size_t width) const;

 private:
  std::shared_ptr<draco::PointCloud> geometry_;
};

}  // namespace hitscan::formats
