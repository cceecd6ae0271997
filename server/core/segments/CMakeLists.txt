target_sources(hitscan_core PRIVATE
  box_sieve.cpp
  convex_hull.cpp
  crossing.cpp
  division.cpp
  intersection.cpp
  joints.cpp
  pair_collector.cpp
  segment.cpp
  segment_query.cpp
  segment_set.cpp
  tiling.cpp)
target_link_libraries(hitscan_core PRIVATE hwy::hwy_contrib)
