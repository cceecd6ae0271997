add_test_program(engine_tests
  SOURCES engine_test.cpp
  LIBRARIES hitscan::client hitscan::core server_process)

# A program that is built without a sanitizer cannot link libraries that have one.
if(NOT HITSCAN_SANITIZE)
  add_test(NAME Install.GivesProgramsAndLibrariesThatWork
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test ${PROJECT_BINARY_DIR})
endif()
