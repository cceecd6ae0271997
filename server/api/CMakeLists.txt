# The calls, whatever carries them.
add_library(hitscan_api STATIC
  call.cpp
  call_table.cpp
  camera_messages.cpp
  column_messages.cpp
  edit_reader.cpp
  field.cpp
  geometry_messages.cpp
  hit_messages.cpp
  object_messages.cpp
  ray_calls.cpp
  render_call.cpp
  scene_calls.cpp
  segment_calls.cpp
  segment_reader.cpp)
target_link_libraries(hitscan_api
  PUBLIC hitscan_catalog hitscan_proto fmt::fmt
  PRIVATE absl::flat_hash_map spdlog::spdlog)

add_library(hitscan_grpc STATIC grpc_server.cpp)
target_link_libraries(hitscan_grpc PUBLIC hitscan_api PRIVATE gRPC::grpc++ gRPC::grpc++_reflection)
