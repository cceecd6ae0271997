#include "tests/bench/fcl_peer.h"

#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <memory>

namespace hitscan::bench {
namespace {

using Model = fcl::BVHModel<fcl::OBBRSSd>;

std::shared_ptr<Model> model_of(const v1::Mesh& mesh) {
  std::vector<fcl::Vector3d> vertices;
  for (int i = 0; i < mesh.positions_size(); i += 3) vertices.emplace_back(&mesh.positions()[i]);
  std::vector<fcl::Triangle> triangles;
  for (int i = 0; i < mesh.indices_size(); i += 3) {
    triangles.emplace_back(mesh.indices(i), mesh.indices(i + 1), mesh.indices(i + 2));
  }
  auto model = std::make_shared<Model>();
  model->beginModel();
  model->addSubModel(vertices, triangles);
  model->endModel();
  return model;
}

struct Assembly {
  std::vector<fcl::CollisionObjectd> objects;
  fcl::DynamicAABBTreeCollisionManagerd broad_phase;
  ObjectPairs candidates;
};

bool add_candidate(fcl::CollisionObjectd* a, fcl::CollisionObjectd* b, void* data) {
  auto& assembly = *static_cast<Assembly*>(data);
  const fcl::CollisionObjectd* const first = assembly.objects.data();
  assembly.candidates.emplace_back(std::min(a, b) - first, std::max(a, b) - first);
  return false;
}

}  // namespace

std::function<ObjectPairs()> fcl_collisions_in(const v1::SceneEdit& edit) {
  std::map<std::string, std::shared_ptr<Model>> models;
  for (const v1::Mesh& mesh : edit.put_meshes()) models[mesh.id()] = model_of(mesh);
  const auto assembly = std::make_shared<Assembly>();
  assembly->objects.reserve(edit.put_objects_size());
  std::vector<fcl::CollisionObjectd*> all;
  for (const v1::Object& object : edit.put_objects()) {
    const fcl::Transform3d placement{Eigen::Matrix4d(object.transform().data())};
    all.push_back(&assembly->objects.emplace_back(models.at(object.mesh_id()), placement));
  }
  assembly->broad_phase.registerObjects(all);
  assembly->broad_phase.setup();

  return [assembly] {
    assembly->broad_phase.collide(assembly.get(), add_candidate);
    ObjectPairs pairs = std::exchange(assembly->candidates, {});
    tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) {
      auto& [a, b] = pairs[i];
      fcl::CollisionResultd result;
      fcl::collide(&assembly->objects[a], &assembly->objects[b], fcl::CollisionRequestd(), result);
      if (!result.isCollision()) a = b;
    });
    std::erase_if(pairs, [](const auto& pair) { return pair.first == pair.second; });
    std::ranges::sort(pairs);
    return pairs;
  };
}

}  // namespace hitscan::bench
