#include "tests/bench/cgal_mesh_peer.h"

#include <CGAL/AABB_face_graph_triangle_primitive.h>
#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Polygon_mesh_slicer.h>
#include <CGAL/Side_of_triangle_mesh.h>
#include <CGAL/Surface_mesh.h>
#include <tbb/parallel_for.h>

#include <memory>

namespace hitscan::bench {
namespace {

using Epick = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Epick::Point_3;
using SurfaceMesh = CGAL::Surface_mesh<Point>;

std::shared_ptr<SurfaceMesh> surface_mesh_of(std::span<const double> xyz,
                                             std::span<const std::uint32_t> indices) {
  auto mesh = std::make_shared<SurfaceMesh>();
  for (std::size_t i = 0; i < xyz.size(); i += 3)
    mesh->add_vertex({xyz[i], xyz[i + 1], xyz[i + 2]});
  using Vertex = SurfaceMesh::Vertex_index;
  for (std::size_t i = 0; i < indices.size(); i += 3) {
    mesh->add_face(Vertex(indices[i]), Vertex(indices[i + 1]), Vertex(indices[i + 2]));
  }
  return mesh;
}

}  // namespace

MeshQuery cgal_signed_distances_to(std::span<const double> positions,
                                   std::span<const std::uint32_t> indices) {
  using Tree = CGAL::AABB_tree<
      CGAL::AABB_traits<Epick, CGAL::AABB_face_graph_triangle_primitive<SurfaceMesh>>>;
  const auto mesh = surface_mesh_of(positions, indices);
  const auto tree = std::make_shared<Tree>(mesh->faces().begin(), mesh->faces().end(), *mesh);
  tree->build();
  tree->accelerate_distance_queries();
  return [mesh, tree](std::span<const double> xyz, std::span<double> distances) {
    const CGAL::Side_of_triangle_mesh<SurfaceMesh, Epick, CGAL::Default, Tree> side_of(*tree);
    tbb::parallel_for(std::size_t{0}, distances.size(), [&](std::size_t i) {
      const Point point(xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]);
      const double distance = std::sqrt(tree->squared_distance(point));
      distances[i] = side_of(point) == CGAL::ON_BOUNDED_SIDE ? -distance : distance;
    });
  };
}

MeshQuery cgal_section_lengths_of(std::span<const double> positions,
                                  std::span<const std::uint32_t> indices) {
  const auto mesh = surface_mesh_of(positions, indices);
  const auto slicer = std::make_shared<CGAL::Polygon_mesh_slicer<SurfaceMesh, Epick>>(*mesh);
  return [mesh, slicer](std::span<const double> heights, std::span<double> lengths) {
    tbb::parallel_for(std::size_t{0}, lengths.size(), [&](std::size_t i) {
      std::vector<std::vector<Point>> polylines;
      (*slicer)(Epick::Plane_3(0, 1, 0, -heights[i]), std::back_inserter(polylines));
      lengths[i] = 0;
      for (const std::vector<Point>& line : polylines) {
        for (std::size_t j = 1; j < line.size(); ++j) {
          lengths[i] += std::sqrt(CGAL::squared_distance(line[j - 1], line[j]));
        }
      }
    });
  };
}

}  // namespace hitscan::bench
