add_library(hitscan_handlers STATIC
  area_call.cpp
  call.cpp
  closest_call.cpp
  export_call.cpp
  handler_table.cpp
  messages/cameras.cpp
  messages/columns.cpp
  messages/edit_reader.cpp
  messages/field.cpp
  messages/geometry.cpp
  messages/hits.cpp
  messages/intersections.cpp
  messages/meshes.cpp
  messages/objects.cpp
  messages/packed_rays.cpp
  messages/segment_reader.cpp
  ray_calls.cpp
  render_call.cpp
  scattered_bytes.cpp
  scene_calls.cpp
  segment_calls.cpp
  size_prescan.cpp
  volume_calls.cpp
  watch_call.cpp)
target_link_libraries(hitscan_handlers
  PUBLIC hitscan_catalog hitscan_planar hitscan_proto hitscan_queries absl::flat_hash_map fmt::fmt)
