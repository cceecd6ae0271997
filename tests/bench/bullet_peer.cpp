#include "tests/bench/bullet_peer.h"

#include <btBulletCollisionCommon.h>
#include <tbb/parallel_for.h>

#include <cmath>
#include <memory>
#include <vector>

namespace hitscan::bench {
namespace {

struct Obstacle {
  explicit Obstacle(const v1::Mesh& mesh)
      : positions(mesh.positions().begin(), mesh.positions().end()),
        indices(mesh.indices().begin(), mesh.indices().end()),
        arrays(mesh.indices_size() / 3, indices.data(), 3 * sizeof(int), mesh.positions_size() / 3,
               positions.data(), 3 * sizeof(btScalar)),
        shape(&arrays, /*useQuantizedAabbCompression=*/true) {
    object.setCollisionShape(&shape);
  }

  std::vector<btScalar> positions;
  std::vector<int> indices;
  btTriangleIndexVertexArray arrays;
  btBvhTriangleMeshShape shape;
  btCollisionObject object;
};

btTransform moved_to(const double* xyz) {
  return btTransform(btQuaternion::getIdentity(),
                     {static_cast<btScalar>(xyz[0]), static_cast<btScalar>(xyz[1]),
                      static_cast<btScalar>(xyz[2])});
}

}  // namespace

Sweeps bullet_sweeps_in(const v1::Mesh& mesh) {
  return [obstacle = std::make_shared<Obstacle>(mesh)](double radius, double half_height,
                                                       std::span<const double> paths,
                                                       std::span<double> distances) {
    const btSphereShape sphere(static_cast<btScalar>(radius));
    const btCapsuleShape capsule(static_cast<btScalar>(radius),
                                 static_cast<btScalar>(2 * half_height));
    const btConvexShape* const volume =
        half_height > 0 ? static_cast<const btConvexShape*>(&capsule) : &sphere;
    tbb::parallel_for(std::size_t{0}, distances.size(), [&](std::size_t i) {
      const btTransform from = moved_to(&paths[6 * i]);
      const btTransform to = moved_to(&paths[6 * i + 3]);
      btCollisionWorld::ClosestConvexResultCallback first(from.getOrigin(), to.getOrigin());
      btCollisionWorld::objectQuerySingle(volume, from, to, &obstacle->object, &obstacle->shape,
                                          btTransform::getIdentity(), first, 0);
      const double length = from.getOrigin().distance(to.getOrigin());
      distances[i] = first.hasHit() ? first.m_closestHitFraction * length : HUGE_VAL;
    });
  };
}

}  // namespace hitscan::bench
