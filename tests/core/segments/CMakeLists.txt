set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE ON)
find_package(CGAL REQUIRED)

# A library of its own, so that CGAL's compiler flags reach nothing else.
add_library(cgal_oracle STATIC cgal_oracle.cpp)
target_compile_options(cgal_oracle PRIVATE -O0)
target_include_directories(cgal_oracle PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(cgal_oracle PRIVATE CGAL::CGAL)

add_test_program(segments_tests
  SOURCES
    intersection_test.cpp
    near_test.cpp
    oracle.cpp
    segment_query_test.cpp
    split_test.cpp
  LIBRARIES cgal_oracle hitscan_core hwy::hwy)
