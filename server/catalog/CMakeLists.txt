add_library(hitscan_catalog STATIC catalog.cpp commit_queue.cpp)
target_link_libraries(hitscan_catalog PUBLIC hitscan_store PRIVATE fmt::fmt)
