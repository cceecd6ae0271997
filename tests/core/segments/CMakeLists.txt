add_test_program(segments_tests
  SOURCES
    intersection_test.cpp
    oracle.cpp
    segment_query_test.cpp
  LIBRARIES hitscan_core hwy::hwy)
