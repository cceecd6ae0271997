add_library(hitscan_catalog STATIC
  admission_queue.cpp
  catalog.cpp
  change_feed.cpp
  commit_queue.cpp
  local_catalog.cpp
  memory_budget.cpp
  process_resources.cpp)
target_link_libraries(hitscan_catalog PUBLIC hitscan_scene PRIVATE absl::flat_hash_map fmt::fmt)

if(HITSCAN_PROGRAMS)
  add_library(hitscan_replica STATIC replica.cpp)
  target_link_libraries(hitscan_replica PUBLIC hitscan_catalog hitscan_store PRIVATE absl::cleanup)
endif()
