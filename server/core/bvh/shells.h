#pragma once

#include <cstdint>
#include <vector>

#include "core/cancellation.h"

namespace hitscan {

class Mesh;

/// Whether a surface has an inside. Vertices at one position count as one.
enum class Closure : std::uint8_t {
  /// Some edge has an odd number of faces. Lines and points are open too.
  open,
  /// Each edge has as many faces that run along it as against it. Inside is where the winding
  /// number is not zero, so shells may overlap, and one that faces inward is a cavity.
  oriented,
  /// Each edge has an even number of faces, but some are flipped. Inside goes by the even-odd rule.
  unoriented,
};

/// How a mesh's primitives are connected.
struct Shells {
  Shells(const Mesh& mesh, const CancellationCheck& check_cancelled);

  /// The lowest vertex at the same position.
  [[nodiscard]] std::uint32_t weld(std::uint32_t vertex) const {
    return welded.empty() ? vertex : welded[vertex];
  }

  /// That for each vertex. Empty if no two coincide.
  std::vector<std::uint32_t> welded;
  /// The lowest primitive of each connected part.
  std::vector<std::uint32_t> first_primitives;
  Closure closure;
};

}  // namespace hitscan
