add_test_program(core_tests
  SOURCES
    math/numbers_test.cpp
  LIBRARIES hitscan_core)

add_subdirectory(segments)
