find_package(fmt REQUIRED)
if(HITSCAN_PROGRAMS)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(OpenSSL 3 REQUIRED)
  find_package(spdlog REQUIRED)
endif()

add_subdirectory(core)
add_subdirectory(catalog)
add_subdirectory(api)
add_subdirectory(engine)
if(NOT HITSCAN_PROGRAMS)
  return()
endif()

add_subdirectory(store)
add_subdirectory(http)

add_executable(hitscan-server access.cpp demo_scene.cpp main.cpp open_catalog.cpp options.cpp)
target_link_libraries(hitscan-server
  PRIVATE hitscan_grpc hitscan_http hitscan_replica hitscan_services standard_services
    absl::strings CLI11::CLI11 OpenSSL::SSL)
target_compile_definitions(hitscan-server PRIVATE HITSCAN_VERSION="${PROJECT_VERSION}")
