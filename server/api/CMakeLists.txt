pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

# The calls, whatever carries them.
add_library(hitscan_api STATIC
  call.cpp
  call_table.cpp
  camera_messages.cpp
  census.cpp
  column_messages.cpp
  edit_reader.cpp
  export_call.cpp
  field.cpp
  geometry_messages.cpp
  hit_messages.cpp
  keys.cpp
  log.cpp
  mesh_messages.cpp
  metrics.cpp
  object_messages.cpp
  proximity_calls.cpp
  ray_calls.cpp
  reflection_call.cpp
  render_call.cpp
  scene_calls.cpp
  segment_calls.cpp
  segment_reader.cpp
  watchdog.cpp)
target_link_libraries(hitscan_api
  PUBLIC hitscan_catalog hitscan_memory hitscan_proto absl::flat_hash_map fmt::fmt
  PRIVATE absl::cleanup absl::strings nlohmann_json::nlohmann_json OpenSSL::Crypto
    PkgConfig::prometheus spdlog::spdlog standard_services)

add_library(hitscan_grpc STATIC grpc_server.cpp)
target_link_libraries(hitscan_grpc PUBLIC hitscan_api PRIVATE gRPC::grpc++)
