add_library(hitscan_catalog STATIC catalog.cpp)
target_link_libraries(hitscan_catalog PUBLIC hitscan_core PRIVATE fmt::fmt)

add_library(hitscan_memory STATIC memory_budget.cpp)
target_link_libraries(hitscan_memory PUBLIC hitscan_core PRIVATE fmt::fmt)
