add_library(hitscan_catalog STATIC catalog.cpp commit_queue.cpp local_catalog.cpp replica.cpp)
target_link_libraries(hitscan_catalog PUBLIC hitscan_memory hitscan_store PRIVATE absl::cleanup fmt::fmt)

add_library(hitscan_memory STATIC memory_budget.cpp)
target_link_libraries(hitscan_memory PUBLIC hitscan_core PRIVATE fmt::fmt)
