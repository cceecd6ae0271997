# What each call does.
add_library(hitscan_handlers STATIC
  call.cpp
  camera_messages.cpp
  census.cpp
  column_messages.cpp
  edit_reader.cpp
  export_call.cpp
  field.cpp
  geometry_messages.cpp
  hit_messages.cpp
  mesh_messages.cpp
  object_messages.cpp
  proximity_calls.cpp
  ray_calls.cpp
  render_call.cpp
  scene_calls.cpp
  segment_calls.cpp
  segment_reader.cpp)
target_link_libraries(hitscan_handlers
  PUBLIC hitscan_catalog hitscan_proto absl::flat_hash_map fmt::fmt)

if(NOT HITSCAN_PROGRAMS)
  return()
endif()
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

# What a server does around each, whatever carries it.
add_library(hitscan_api STATIC
  call_table.cpp keys.cpp log.cpp metrics.cpp reflection_call.cpp watchdog.cpp)
target_link_libraries(hitscan_api
  PUBLIC hitscan_handlers
  PRIVATE absl::cleanup absl::strings nlohmann_json::nlohmann_json OpenSSL::Crypto
    PkgConfig::prometheus spdlog::spdlog standard_services)

add_library(hitscan_grpc STATIC grpc_server.cpp)
target_link_libraries(hitscan_grpc PUBLIC hitscan_api PRIVATE gRPC::grpc++)
