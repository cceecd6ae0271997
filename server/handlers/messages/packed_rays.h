#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/math/ray.h"
#include "handlers/scattered_bytes.h"
#include "hitscan/v1/picking.pb.h"

namespace hitscan::api {

/// The bytes of a CastRaysRequest's numbers.
struct RayColumns {
  /// The request outlives this.
  [[nodiscard]] static RayColumns of(const v1::CastRaysRequest& request);

  /// Returns the numbers where they lie, and leaves the other fields in `request`. Empty, with
  /// `request` unchanged, unless it is encoded as protobuf's own libraries do it.
  [[nodiscard]] static std::optional<RayColumns> take_from(ScatteredBytes& request);

  ScatteredBytes doubles;
  ScatteredBytes floats;
};

/// The rays of a request. Their numbers are checked as they are read, by the threads that cast
/// them.
class PackedRays {
 public:
  /// Throws `Failure` unless the columns hold whole rays.
  PackedRays(const v1::CastRaysRequest& request, RayColumns columns);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Fills `rays` with those from `first` on. If one is bad, it throws the `Failure` of the
  /// request's first that is.
  void read(std::size_t first, std::span<Ray> rays) const;

 private:
  template <class Number>
  [[nodiscard]] bool try_to_read(std::size_t first, std::span<Ray> rays) const;

  template <class Number>
  void check_all() const;

  bool are_floats_;
  bool are_segments_;
  ScatteredBytes bytes_;
  std::optional<Vec3> origin_;
  /// Numbers of one ray.
  std::size_t stride_;
  std::size_t size_;
};

}  // namespace hitscan::api
