#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/queries/hit_columns.h"
#include "hitscan/client.h"
#include "tests/integration/server_process.h"

namespace hitscan {
class Scene;
}

namespace hitscan::bench {

/// What a caller ends with: an entry for each ray or pixel.
struct Answers {
  explicit Answers(std::size_t count) : distances(count), objects(count), faces(count) {}

  std::vector<double> distances;
  std::vector<std::int32_t> objects;
  std::vector<std::int32_t> faces;
};

/// What a batch asks for, and how it is sent.
struct RayOptions {
  bool any_hit = false;
  /// The caller's array is of floats.
  bool as_floats = false;
  /// The rays of a call share their origin, and the caller's array has only their directions.
  bool from_one_origin = false;
};

/// Rays as a caller with these options holds them.
struct CallerRays {
  /// Six numbers a ray.
  CallerRays(std::span<const double> rays, RayOptions how = {});

  RayOptions options;
  std::span<const double> all;
  std::vector<double> directions;
  std::vector<float> floats;
};

/// Hitscan as its users have it: a process of its own, reached over loopback gRPC. Each query
/// starts from the caller's plain arrays, and ends in them.
class Remote {
 public:
  explicit Remote(std::vector<std::string> flags = {"--in-memory"}) : server(std::move(flags)) {}

  void upload(const v1::SceneEdit& edit, const std::string& scene = "") const;

  /// In calls of 65,536 rays, of which `callers` are under way at once.
  void cast(const CallerRays& rays, Answers& answers, std::size_t callers = 1) const;
  void render(const v1::RenderRequest& request, Answers& answers) const;

  test::ServerProcess server;
  Client client{server.address()};
};

[[nodiscard]] v1::RenderRequest picture_by(const v1::Camera& camera);

/// Hitscan's core in this process, which shows what the wire costs.
class InProcess {
 public:
  explicit InProcess(const v1::SceneEdit& edit);

  void cast(std::span<const double> rays, Answers& answers, bool any_hit = false);
  void render(const v1::RenderRequest& request, Answers& answers);

  [[nodiscard]] const Scene& scene() const { return *scene_; }

 private:
  [[nodiscard]] HitColumns columns_of(Answers& answers);

  std::shared_ptr<const Scene> scene_;
  std::vector<const Instance*> objects_;
};

}  // namespace hitscan::bench
