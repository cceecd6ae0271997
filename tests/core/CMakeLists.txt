find_package(hwy REQUIRED)
find_package(ZLIB REQUIRED)

add_library(core_fixtures STATIC ray_oracle.cpp sample_scenes.cpp)
target_compile_options(core_fixtures PRIVATE -O1)
target_include_directories(core_fixtures PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(core_fixtures PUBLIC hitscan_queries GTest::gtest)

add_test_program(exact_tests SOURCES exact/numbers_test.cpp LIBRARIES hitscan_exact)

add_test_program(shapes_tests
  SOURCES shapes/solids_test.cpp shapes/triangulation_test.cpp
  LIBRARIES core_fixtures)

add_test_program(bvh_tests
  SOURCES bvh/blas_test.cpp bvh/bvh_test.cpp bvh/margins_test.cpp
  LIBRARIES core_fixtures hwy::hwy)
target_compile_definitions(bvh_tests PRIVATE HITSCAN_BUILDING_BVH)

file(GLOB node_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/server/core/bvh/nodes/*.h)
foreach(header IN LISTS node_headers)
  cmake_path(GET header STEM name)
  add_test(NAME NodeHeader.CannotBeIncludedOutsideTheBvhLayer/${name}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -MM -Wfatal-errors -I ${PROJECT_SOURCE_DIR}/server -x c++ ${header})
  set_tests_properties(NodeHeader.CannotBeIncludedOutsideTheBvhLayer/${name} PROPERTIES
    LABELS bvh_tests PASS_REGULAR_EXPRESSION "private to the BVH layer")
endforeach()

add_test_program(scene_tests
  SOURCES scene/narrowing_test.cpp scene/partial_edit_test.cpp scene/persistent_map_test.cpp
          scene/scene_test.cpp
  LIBRARIES core_fixtures)

add_test_program(camera_tests
  SOURCES camera/camera_test.cpp camera/recipes_test.cpp
  LIBRARIES core_fixtures)

add_test_program(queries_tests
  SOURCES
    queries/closest/closest_test.cpp
    queries/flat_oracle.cpp
    queries/pick/pick_test.cpp
    queries/pick/solid_snapping_test.cpp
    queries/select/area_test.cpp
    queries/visibility_test.cpp
    queries/raycast/filter_test.cpp
    queries/raycast/known_faults_test.cpp
    queries/raycast/mesh_exactness_test.cpp
    queries/raycast/same_bits_test.cpp
    queries/raycast/sides_test.cpp
    queries/render/render_test.cpp
  LIBRARIES core_fixtures hwy::hwy)

add_test_program(volumes_tests
  SOURCES
    queries/clash/clash_test.cpp
    queries/closest/signed_distance_test.cpp
    queries/overlap/overlap_test.cpp
    queries/raycast/caps_test.cpp
    queries/section/section_test.cpp
    queries/sweep/sweep_test.cpp
    queries/volume_oracle.cpp
  LIBRARIES core_fixtures)

add_subdirectory(planar)

add_test_program(answer_tests
  SOURCES answer_hashes_test.cpp
  LIBRARIES core_fixtures hitscan_planar hwy::hwy ZLIB::ZLIB)
