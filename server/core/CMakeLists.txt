find_package(absl REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(embree REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(hitscan_gmp REQUIRED IMPORTED_TARGET gmpxx mpfr)

# The kernels keep vectors in arrays, which SVE's sizeless ones do not allow. Arm runs them on NEON.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()

# A target for each layer, lowest first.
add_library(hitscan_math INTERFACE)
target_include_directories(hitscan_math INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/server>)
target_link_libraries(hitscan_math INTERFACE $<BUILD_INTERFACE:glm::glm>)

add_library(hitscan_exact STATIC
  exact/expansion.cpp
  exact/orientation.cpp
  exact/rational.cpp
  exact/transform.cpp)
target_link_libraries(hitscan_exact PUBLIC hitscan_math PkgConfig::hitscan_gmp)

add_library(hitscan_shapes STATIC
  shapes/box.cpp
  shapes/capsule.cpp
  shapes/convex_polygon.cpp
  shapes/convex_set.cpp
  shapes/cylinder.cpp
  shapes/ellipsoid.cpp
  shapes/placed_triangle.cpp
  shapes/separation.cpp
  shapes/sphere.cpp
  shapes/surface_point.cpp
  shapes/triangle.cpp
  shapes/triangulation.cpp)
target_link_libraries(hitscan_shapes PUBLIC hitscan_exact absl::inlined_vector)

add_library(hitscan_bvh STATIC
  bvh/best_first_traversal.cpp
  bvh/collectors.cpp
  bvh/hit_candidate.cpp
  bvh/instance.cpp
  bvh/mesh.cpp
  bvh/nodes/blas.cpp
  bvh/nodes/blas_frame.cpp
  bvh/nodes/build.cpp
  bvh/nodes/frame.cpp
  bvh/nodes/leaf.cpp
  bvh/nodes/node.cpp
  bvh/nodes/slot_tests.cpp
  bvh/nodes/tlas_build.cpp
  bvh/nodes/tlas_draft.cpp
  bvh/nodes/tlas_node.cpp
  bvh/overlap_traversal.cpp
  bvh/pair_traversal.cpp
  bvh/shells.cpp
  bvh/stream_traversal.cpp
  bvh/sweep_traversal.cpp
  bvh/tile_traversal.cpp
  bvh/tlas.cpp)
target_compile_definitions(hitscan_bvh PRIVATE HITSCAN_BUILDING_BVH)
target_link_libraries(hitscan_bvh
  PUBLIC hitscan_shapes absl::flat_hash_map absl::flat_hash_set absl::function_ref
         $<BUILD_INTERFACE:Boost::headers> TBB::tbb
  PRIVATE embree $<BUILD_INTERFACE:hitscan_compat> hwy::hwy)

add_library(hitscan_scene STATIC scene/partial_edit.cpp scene/scene.cpp)
target_link_libraries(hitscan_scene PUBLIC hitscan_bvh)

add_library(hitscan_camera STATIC camera/camera.cpp camera/ray_grid.cpp)
target_link_libraries(hitscan_camera PUBLIC hitscan_shapes PRIVATE hwy::hwy)

add_library(hitscan_queries STATIC
  queries/body.cpp
  queries/clash/clash.cpp
  queries/clash/depth.cpp
  queries/clash/round_pairs.cpp
  queries/clash/surface_contact.cpp
  queries/clash/touching.cpp
  queries/closest/closest.cpp
  queries/closest/instance_point.cpp
  queries/closest/solid_point.cpp
  queries/convex_cell.cpp
  queries/edge_probe.cpp
  queries/input_precision.cpp
  queries/overlap/overlap.cpp
  queries/patch_search.cpp
  queries/pick/creases.cpp
  queries/pick/cursor_metric.cpp
  queries/pick/cursor_search.cpp
  queries/pick/occlusion_resolver.cpp
  queries/pick/pick.cpp
  queries/pick/solid_edges.cpp
  queries/pick/target_finder.cpp
  queries/point_candidate.cpp
  queries/raycast/caps.cpp
  queries/raycast/cast.cpp
  queries/render/marks.cpp
  queries/render/render.cpp
  queries/section/mesh_section.cpp
  queries/section/round_section.cpp
  queries/section/section.cpp
  queries/select/area.cpp
  queries/select/outline.cpp
  queries/sweep/path.cpp
  queries/sweep/sweep.cpp
  queries/surface_sample.cpp
  queries/tessellation.cpp
  queries/visibility.cpp)
target_link_libraries(hitscan_queries PUBLIC hitscan_camera hitscan_scene)

add_library(hitscan_planar STATIC
  planar/broad_phase/box_filter.cpp
  planar/broad_phase/convex_hull.cpp
  planar/broad_phase/division.cpp
  planar/broad_phase/joints.cpp
  planar/broad_phase/meeting_pairs.cpp
  planar/broad_phase/near_pairs.cpp
  planar/broad_phase/pair_collector.cpp
  planar/broad_phase/point_tree.cpp
  planar/broad_phase/tiling.cpp
  planar/chains.cpp
  planar/contact_filter.cpp
  planar/inner_vertices.cpp
  planar/loose_ends.cpp
  planar/noding/cuts.cpp
  planar/noding/dangles.cpp
  planar/noding/distinct_segments.cpp
  planar/noding/grid.cpp
  planar/noding/nodes.cpp
  planar/noding/pieces.cpp
  planar/noding/shortest_path_rounding.cpp
  planar/noding/split.cpp
  planar/predicates/crossing.cpp
  planar/predicates/gap.cpp
  planar/predicates/intersection.cpp
  planar/predicates/segment.cpp
  planar/segment_set.cpp)
target_link_libraries(hitscan_planar PUBLIC hitscan_exact TBB::tbb
  PRIVATE absl::flat_hash_set absl::hash hwy::hwy hwy::hwy_contrib)
