#include "client/cli/commands/framing.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/trigonometric.hpp>

#include "client/cli/output/terminal.h"
#include "client/cli/usage_error.h"
#include "client/formats/file.h"
#include "client/formats/gltf/camera.h"
#include "client/formats/proto_json.h"

namespace hitscan::cli {
namespace {

using glm::dvec3;

/// The near plane, as a fraction of the way to the target. There is no depth buffer to spare.
constexpr double near_fraction = 0x1p-20;

/// How much of the viewport a framed scene spans.
constexpr double fill = 0.9;

/// How near the eye may come, as a fraction of the target's distance from the origin: enough
/// doubles lie between them to give a direction.
constexpr double least_distance = 0x1p-44;

dvec3 to_glm(const client::Vector& v) { return {v[0], v[1], v[2]}; }
dvec3 to_glm(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }
client::Vector to_vector(const dvec3& v) { return {v.x, v.y, v.z}; }

/// Holds where the squares would underflow.
double size_of(const dvec3& v) { return std::hypot(v.x, v.y, v.z); }

/// From the front, the right and above, so that nothing flat along an axis is seen edge on.
dvec3 toward_the_eye(const client::Vector& up) {
  const bool z_is_up = std::abs(up[2]) > std::abs(up[1]);
  return normalize(z_is_up ? dvec3(3, -6, 2) : dvec3(3, 2, 6));
}

/// The nearest eye that has every corner of the bounds in view. `slopes` are the tangents of half
/// the view's width and height.
dvec3 framing_eye(const v1::Box& bounds, const dvec3& target, const client::Vector& up,
                  const glm::dvec2& slopes) {
  const dvec3 backward = toward_the_eye(up);
  const glm::dmat3 view_from_world(
      glm::make_mat4(client::look_at(to_vector(backward), {}, up).data()));
  double distance = least_distance * size_of(target);
  for (const double x : {bounds.min().x(), bounds.max().x()}) {
    for (const double y : {bounds.min().y(), bounds.max().y()}) {
      for (const double z : {bounds.min().z(), bounds.max().z()}) {
        const dvec3 corner = view_from_world * (dvec3(x, y, z) - target);
        const glm::dvec2 needed = abs(glm::dvec2(corner)) / (fill * slopes);
        distance = std::max(distance, corner.z + std::max(needed.x, needed.y));
      }
    }
  }
  return target + backward * (distance > 0 ? distance : 1);
}

v1::Camera read_camera(const std::string& path, const std::optional<Size>& size) {
  v1::Camera camera;
  formats::read_file(path, [&](std::string_view json) { formats::parse_proto_json(json, camera); });
  if (size || !camera.has_viewport()) {
    camera.mutable_viewport()->set_width(size.value_or(Size()).width);
    camera.mutable_viewport()->set_height(size.value_or(Size()).height);
  }
  return camera;
}

v1::Camera camera_in_gltf(const std::string& path, const std::string& node, const Size& size) {
  const double aspect = size.width / size.height;
  const formats::GltfCamera camera = formats::read_file(
      path, [&](std::string_view bytes) { return formats::read_gltf_camera(bytes, node, aspect); });
  if (const double width = std::round(camera.aspect * size.height);
      std::abs(width - size.width) > 1) {
    print_notice(fmt::format("{}: the view is {} at its sides; --size {}x{} has the camera's shape",
                             path, width > size.width ? "cut" : "widened", width, size.height));
  }
  return client::make_camera(camera.view, camera.projection, size.width, size.height);
}

}  // namespace

bool holds_matrices(const Viewpoint& viewpoint) {
  if (!viewpoint.camera_file) return false;
  const std::string extension = formats::extension_of(*viewpoint.camera_file);
  return extension != ".gltf" && extension != ".glb";
}

v1::Camera camera_for(const Viewpoint& viewpoint, const std::function<v1::Box()>& scene_bounds) {
  if (holds_matrices(viewpoint)) {
    if (!viewpoint.camera_node.empty()) throw UsageError("--camera-node: needs a glTF file");
    return read_camera(*viewpoint.camera_file, viewpoint.size);
  }
  if (viewpoint.camera_file) {
    return camera_in_gltf(*viewpoint.camera_file, viewpoint.camera_node,
                          viewpoint.size.value_or(Size()));
  }

  const auto [width, height] = viewpoint.size.value_or(Size());
  const double aspect = width / height;
  const double fov_y = glm::radians(viewpoint.fov_degrees);
  const glm::dvec2 slopes = std::tan(fov_y / 2) * glm::dvec2(aspect, 1);

  const v1::Box bounds = viewpoint.eye && viewpoint.target ? v1::Box() : scene_bounds();
  const dvec3 target = viewpoint.target ? to_glm(*viewpoint.target)
                                        : (to_glm(bounds.min()) + to_glm(bounds.max())) / 2.0;
  const bool looks_along_y =
      viewpoint.eye && (*viewpoint.eye)[0] == target.x && (*viewpoint.eye)[2] == target.z;
  const client::Vector up =
      viewpoint.up.value_or(looks_along_y ? client::Vector{0, 0, -1} : client::Vector{0, 1, 0});
  const dvec3 eye =
      viewpoint.eye ? to_glm(*viewpoint.eye) : framing_eye(bounds, target, up, slopes);
  return client::make_camera(
      client::look_at(to_vector(eye), to_vector(target), up),
      client::perspective(fov_y, aspect, near_fraction * size_of(eye - target)), width, height);
}

v1::Camera camera_for(const Viewpoint& viewpoint, const Client& client, const std::string& scene) {
  const bool is_aimed = viewpoint.eye && viewpoint.target;
  // An eye at its target is wrong usage in any scene.
  if (viewpoint.camera_file || (is_aimed && (viewpoint.up || viewpoint.eye == viewpoint.target))) {
    return camera_for(viewpoint, [] { return v1::Box(); });
  }
  v1::GetSceneRequest request;
  request.set_scene(scene);
  const v1::SceneInfo info = client.get_scene(request).scene();
  Viewpoint upright = viewpoint;
  if (!viewpoint.up && info.options().has_up()) {
    const dvec3 up = to_glm(info.options().up());
    const dvec3 target = viewpoint.target
                             ? to_glm(*viewpoint.target)
                             : (to_glm(info.bounds().min()) + to_glm(info.bounds().max())) / 2.0;
    const bool looks_along_up =
        viewpoint.eye && glm::cross(to_glm(*viewpoint.eye) - target, up) == dvec3(0);
    if (!looks_along_up) upright.up = to_vector(up);
  }
  return camera_for(upright, [&] { return info.bounds(); });
}

}  // namespace hitscan::cli
