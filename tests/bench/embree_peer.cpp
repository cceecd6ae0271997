#include "tests/bench/embree_peer.h"

#include <tbb/blocked_range2d.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <glm/gtc/type_ptr.hpp>
#include <limits>
#include <map>
#include <utility>

#include "compat/embree.h"

namespace hitscan::bench {
namespace {

using compat::EmbreeTracer;

constexpr float infinity = std::numeric_limits<float>::infinity();

RTCDevice device() {
  static RTCDevice shared = rtcNewDevice("hugepages=1");
  return shared;
}

void attach(RTCScene scene, RTCGeometry geometry) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

RTCRay ray_of(const float* numbers) {
  return {numbers[0], numbers[1], numbers[2], 0,   numbers[3], numbers[4],
          numbers[5], 0,          infinity,   ~0U, 0,          0};
}

EmbreePeer::Hit cast_one(RTCScene scene, EmbreeTracer& tracer, const float* numbers) {
  RTCRayHit query;
  query.ray = ray_of(numbers);
  query.hit.geomID = query.hit.instID[0] = query.hit.primID = RTC_INVALID_GEOMETRY_ID;
  tracer.intersect(scene, query);
  return {query.ray.tfar, query.hit.instID[0], query.hit.primID};
}

/// The rays of a square, centred perspective camera.
struct Pinhole {
  explicit Pinhole(const v1::Camera& camera)
      : side(static_cast<int>(camera.viewport().width())),
        world_from_view(glm::inverse(glm::make_mat4(camera.view().data()))),
        step(static_cast<float>(2 / (camera.projection(0) * side))) {}

  [[nodiscard]] glm::vec3 eye() const { return world_from_view[3]; }

  [[nodiscard]] glm::vec3 direction(int column, int row) const {
    const glm::vec2 place = (glm::vec2(column, row) - static_cast<float>(side - 1) / 2) * step;
    return glm::normalize(glm::mat3(world_from_view) * glm::vec3(place.x, -place.y, -1));
  }

  /// Calls `render(tracer, left, top)` for each square of 4 by 4 pixels.
  template <class Render>
  void for_each_square(const Render& render) const {
    tbb::parallel_for(
        tbb::blocked_range2d<int>(0, side / 4, 8, 0, side / 4, 8),
        [&](const auto& tile) {
          EmbreeTracer tracer(/*coherent=*/true);
          for (int y = tile.rows().begin(); y < tile.rows().end(); ++y) {
            for (int x = tile.cols().begin(); x < tile.cols().end(); ++x)
              render(tracer, 4 * x, 4 * y);
          }
        },
        tbb::simple_partitioner());
  }

  int side;
  glm::mat4 world_from_view;
  float step;
};

}  // namespace

EmbreePeer::EmbreePeer(const v1::SceneEdit& edit) {
  std::map<std::string, std::vector<float>> transforms;
  for (const v1::Object& object : edit.put_objects()) {
    if (object.has_mesh_id()) {
      const glm::mat4 transform(
          object.transform().empty() ? glm::dmat4(1) : glm::make_mat4(object.transform().data()));
      std::copy_n(glm::value_ptr(transform), 16, std::back_inserter(transforms[object.mesh_id()]));
    }
    if (!object.has_sphere()) continue;
    const v1::Vec3& center = object.sphere().center();
    for (const double number : {center.x(), center.y(), center.z(), object.sphere().radius()}) {
      spheres_.push_back(static_cast<float>(number));
    }
  }
  for (const v1::Mesh& sent : edit.put_meshes()) {
    Mesh& mesh = meshes_.emplace_back(
        Mesh{{}, {sent.indices().begin(), sent.indices().end()}, transforms.at(sent.id())});
    glm::dmat4 baked(1);
    if (mesh.transforms.size() == 16)
      baked = glm::make_mat4(std::exchange(mesh.transforms, {}).data());
    for (int i = 0; i < sent.positions_size(); i += 3) {
      const glm::vec3 at(baked * glm::dvec4(glm::make_vec3(sent.positions().data() + i), 1));
      mesh.positions.insert(mesh.positions.end(), {at.x, at.y, at.z});
    }
    mesh.positions.push_back(0);  // Embree reads a vertex as four floats.
  }
}

EmbreePeer::ScenePtr EmbreePeer::new_scene() { return {rtcNewScene(device()), rtcReleaseScene}; }

void EmbreePeer::build(Quality quality) {
  scene_ = new_scene();
  if (quality == Quality::high) rtcSetSceneBuildQuality(scene_.get(), RTC_BUILD_QUALITY_HIGH);
  if (quality == Quality::dynamic) {
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(scene_.get(), RTC_BUILD_QUALITY_LOW);
  }
  for (const auto& [positions, indices, transforms] : meshes_) {
    RTCGeometry triangles = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               positions.data(), 0, 12, positions.size() / 3);
    rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               indices.data(), 0, 12, indices.size() / 3);
    if (quality == Quality::high) rtcSetGeometryBuildQuality(triangles, RTC_BUILD_QUALITY_HIGH);
    if (transforms.empty()) {
      if (quality == Quality::dynamic)
        rtcSetGeometryBuildQuality(triangles, RTC_BUILD_QUALITY_REFIT);
      attach(scene_.get(), triangles);
      continue;
    }
    const ScenePtr mesh = new_scene();
    attach(mesh.get(), triangles);
    rtcCommitScene(mesh.get());
    for (std::size_t i = 0; i < transforms.size(); i += 16) {
      RTCGeometry instance = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(instance, mesh.get());
      rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &transforms[i]);
      attach(scene_.get(), instance);
    }
  }
  if (!spheres_.empty()) {
    RTCGeometry points = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_SPHERE_POINT);
    rtcSetSharedGeometryBuffer(points, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                               spheres_.data(), 0, 16, spheres_.size() / 4);
    attach(scene_.get(), points);
  }
  rtcCommitScene(scene_.get());
}

void EmbreePeer::set_transforms(std::span<const float> transforms) {
  for (std::size_t i = 0; i < transforms.size() / 16; ++i) {
    RTCGeometry instance = rtcGetGeometry(scene_.get(), static_cast<unsigned>(i));
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &transforms[16 * i]);
    rtcCommitGeometry(instance);
  }
  rtcCommitScene(scene_.get());
}

void EmbreePeer::set_positions(std::span<const float> positions) {
  for (unsigned id = 0; Mesh & mesh : meshes_) {
    const std::size_t count = mesh.positions.size() - 1;
    std::ranges::copy(positions.first(count), mesh.positions.begin());
    positions = positions.subspan(count);
    RTCGeometry triangles = rtcGetGeometry(scene_.get(), id++);
    rtcUpdateGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(triangles);
  }
  rtcCommitScene(scene_.get());
}

void EmbreePeer::cast(std::span<const float> rays, std::span<Hit> hits) const {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, hits.size(), 1024), [&](const auto& range) {
    EmbreeTracer tracer(/*coherent=*/false);
    for (std::size_t i = range.begin(); i < range.end(); ++i) {
      hits[i] = cast_one(scene_.get(), tracer, &rays[6 * i]);
    }
  });
}

void EmbreePeer::cast_to_any_hit(std::span<const float> rays, std::span<Hit> hits) const {
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, hits.size(), 1024), [&](const auto& range) {
    EmbreeTracer tracer(/*coherent=*/false);
    for (std::size_t i = range.begin(); i < range.end(); ++i) {
      RTCRay ray = ray_of(&rays[6 * i]);
      tracer.occlude(scene_.get(), ray);
      hits[i].distance = ray.tfar;
    }
  });
}

void EmbreePeer::render(const v1::RenderRequest& request, std::span<Hit> hits) const {
  const Pinhole pinhole(request.camera());
  const bool is_clipped = !request.filter().clip_planes().empty();
  const v1::Plane plane = is_clipped ? request.filter().clip_planes(0) : v1::Plane();
  const glm::vec3 normal(plane.normal().x(), plane.normal().y(), plane.normal().z());
  const float depth = -glm::dot(normal, pinhole.eye()) - static_cast<float>(plane.offset());
  alignas(64) std::array<int, 16> all_valid;
  all_valid.fill(-1);
  pinhole.for_each_square([&](EmbreeTracer& tracer, int left, int top) {
    RTCRayHit16 packet;
    RTCRay16& rays = packet.ray;
    for (int i = 0; i < 16; ++i) {
      const glm::vec3 direction = pinhole.direction(left + i % 4, top + i / 4);
      rays.org_x[i] = pinhole.eye().x;
      rays.org_y[i] = pinhole.eye().y;
      rays.org_z[i] = pinhole.eye().z;
      rays.dir_x[i] = direction.x;
      rays.dir_y[i] = direction.y;
      rays.dir_z[i] = direction.z;
      rays.tnear[i] = is_clipped ? depth / glm::dot(normal, direction) : 0;
      rays.time[i] = 0;
      rays.tfar[i] = infinity;
      rays.mask[i] = packet.hit.geomID[i] = packet.hit.instID[0][i] = packet.hit.primID[i] = ~0U;
    }
    tracer.intersect(scene_.get(), all_valid.data(), packet);
    for (int i = 0; i < 16; ++i) {
      hits[(top + i / 4) * pinhole.side + left + i % 4] = {rays.tfar[i], packet.hit.instID[0][i],
                                                           packet.hit.primID[i]};
    }
  });
}

}  // namespace hitscan::bench
