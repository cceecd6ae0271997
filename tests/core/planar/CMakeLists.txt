set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE ON)
find_package(CGAL REQUIRED)

# A library of its own, so that CGAL's compiler flags reach nothing else.
add_library(cgal_oracle STATIC cgal_oracle.cpp)
target_compile_options(cgal_oracle PRIVATE -O0)
target_include_directories(cgal_oracle PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(cgal_oracle PRIVATE CGAL::CGAL)

add_test_program(planar_tests
  SOURCES
    broad_phase/meeting_pairs_test.cpp
    broad_phase/near_pairs_test.cpp
    loose_ends_test.cpp
    noding/split_test.cpp
    oracle.cpp
    predicates/intersection_test.cpp
  LIBRARIES cgal_oracle hitscan_planar hwy::hwy)
