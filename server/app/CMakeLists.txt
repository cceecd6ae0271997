find_package(hwy REQUIRED)

add_executable(hitscan-server access.cpp demo_scene.cpp main.cpp open_catalog.cpp options.cpp)
target_link_libraries(hitscan-server
  PRIVATE hitscan_grpc hitscan_http hitscan_replica hitscan_services standard_services
    absl::strings CLI11::CLI11 hitscan_compat hwy::hwy OpenSSL::SSL)
target_compile_definitions(hitscan-server PRIVATE HITSCAN_VERSION="${PROJECT_VERSION}")
