#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "hitscan/v1/camera.pb.h"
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

  /// Builds every tree afresh.
  void build();

  /// Six numbers a ray.
  void cast(std::span<const float> rays, std::span<Hit> hits) const;

  /// Tile by tile, in Embree's coherent mode. The camera is from inputs.h.
  void render_by_rays(const v1::Camera& camera, std::span<Hit> hits) const;
  void render_by_packets(const v1::Camera& camera, std::span<Hit> hits) const;

 private:
  using ScenePtr = std::unique_ptr<RTCSceneTy, void (*)(RTCSceneTy*)>;

  [[nodiscard]] static ScenePtr new_scene();
  [[nodiscard]] ScenePtr build_mesh() const;

  std::vector<float> positions_;
  std::vector<unsigned> indices_;
  std::vector<float> transforms_;
  /// x, y, z and radius of each.
  std::vector<float> spheres_;
  ScenePtr scene_ = new_scene();
};

}  // namespace hitscan::bench
