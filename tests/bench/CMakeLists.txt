find_package(CLI11 REQUIRED)
find_package(embree 3 REQUIRED)
find_package(hwy REQUIRED)

add_executable(hitscan-bench EXCLUDE_FROM_ALL
  contest.cpp
  embree_peer.cpp
  inputs.cpp
  latency_section.cpp
  main.cpp
  ray_sections.cpp
  stage.cpp
  upload_sections.cpp)
target_link_libraries(hitscan-bench PRIVATE
  CLI11::CLI11 embree hitscan_api hitscan_client hitscan_formats hitscan_stubs hwy::hwy
  server_process)
set_target_properties(hitscan-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
