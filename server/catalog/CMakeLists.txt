add_library(hitscan_catalog STATIC catalog.cpp)
target_link_libraries(hitscan_catalog PUBLIC hitscan_core PRIVATE fmt::fmt)
