set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE ON)
find_package(Bullet MODULE REQUIRED)
find_package(CGAL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(embree REQUIRED)
find_package(fcl REQUIRED)
find_package(GEOS REQUIRED)
find_package(hwy REQUIRED)
find_package(ZLIB REQUIRED)

# A library of its own, so that CGAL's compiler flags reach nothing else.
add_library(cgal_peer STATIC EXCLUDE_FROM_ALL cgal_mesh_peer.cpp cgal_peer.cpp)
target_compile_definitions(cgal_peer PRIVATE CGAL_LINKED_WITH_TBB)
target_compile_options(cgal_peer PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_include_directories(cgal_peer PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cgal_peer PRIVATE CGAL::CGAL TBB::tbb)

add_library(collision_peers STATIC EXCLUDE_FROM_ALL bullet_peer.cpp fcl_peer.cpp)
target_include_directories(collision_peers PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(collision_peers SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(collision_peers PRIVATE ${BULLET_LIBRARIES} fcl hitscan_proto TBB::tbb)

add_executable(hitscan-bench EXCLUDE_FROM_ALL
  answers_section.cpp
  awkward_inputs.cpp
  awkward_section.cpp
  contest.cpp
  editing_section.cpp
  embree_peer.cpp
  geos_peer.cpp
  inputs.cpp
  latency_section.cpp
  live_section.cpp
  main.cpp
  noding_section.cpp
  ray_sections.cpp
  segment_inputs.cpp
  segment_sections.cpp
  stage.cpp
  storage_section.cpp
  untuned_inputs.cpp
  upload_sections.cpp
  volumes_section.cpp)
target_link_libraries(hitscan-bench PRIVATE
  CLI11::CLI11 embree hitscan_rpc hitscan_client hitscan_formats hitscan_store hitscan_stubs
  hwy::hwy ZLIB::ZLIB
  cgal_peer collision_peers GEOS::geos_c server_process)
# The one that the packages belong to, which need not be the first on PATH.
find_program(HITSCAN_PYTHON python3 PATHS ${CMAKE_PREFIX_PATH} /usr PATH_SUFFIXES bin NO_DEFAULT_PATH)
target_compile_definitions(hitscan-bench PRIVATE HITSCAN_PYTHON="${HITSCAN_PYTHON}"
  HITSCAN_PYTHON_RAYS="${CMAKE_CURRENT_SOURCE_DIR}/python_rays.py")
set_target_properties(hitscan-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
