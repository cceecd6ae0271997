#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "hitscan/v1/picking.pb.h"
#include "hitscan/v1/scene.pb.h"

struct RTCSceneTy;

namespace hitscan::bench {

/// A scene in Embree, with its default settings and its own kinds of geometry. Each query uses
/// every thread of the current oneTBB arena.
class EmbreePeer {
 public:
  struct Hit {
    /// Infinity for a miss.
    float distance;
    unsigned object;
    unsigned face;
  };

  /// Takes the numbers of a scene from inputs.h, and builds nothing yet.
  explicit EmbreePeer(const v1::SceneEdit& edit);

  /// Its default; with spatial splits; or what its manual advises for a scene that changes.
  enum class Quality : std::uint8_t { medium, high, dynamic };

  /// Builds every tree afresh.
  void build(Quality quality = Quality::medium);

  /// Each takes the numbers of every instance, or of every mesh that is placed once, and commits.
  void set_transforms(std::span<const float> transforms);
  void set_positions(std::span<const float> positions);

  /// Six numbers a ray.
  void cast(std::span<const float> rays, std::span<Hit> hits) const;

  /// With its test for occlusion. The distance of a hit is minus infinity.
  void cast_to_any_hit(std::span<const float> rays, std::span<Hit> hits) const;

  /// In packets of 4 by 4, in Embree's coherent mode. The camera is from inputs.h. A clip plane
  /// faces away from it, and becomes the start of each ray.
  void render(const v1::RenderRequest& request, std::span<Hit> hits) const;

 private:
  using ScenePtr = std::unique_ptr<RTCSceneTy, void (*)(RTCSceneTy*)>;

  struct Mesh {
    std::vector<float> positions;
    std::vector<unsigned> indices;
    /// Of each instance, 16 numbers. Empty for a mesh that is placed once: that is quickest with
    /// its positions in world space.
    std::vector<float> transforms;
  };

  [[nodiscard]] static ScenePtr new_scene();

  std::vector<Mesh> meshes_;
  /// x, y, z and radius of each.
  std::vector<float> spheres_;
  ScenePtr scene_ = new_scene();
};

}  // namespace hitscan::bench
