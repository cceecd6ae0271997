find_package(GTest REQUIRED)
include(GoogleTest)

# Most of the time that a test's file takes to compile or lint goes to its headers, so several files
# share one translation unit. Their private names must differ, but may shadow one another.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
add_compile_options(-Wno-shadow)

# AddressSanitizer makes exact arithmetic, which allocates at each step, many times slower.
set(test_seconds 600)
if(HITSCAN_SANITIZE)
  set(test_seconds 3600)
endif()

# add_test_program(<name> SOURCES <file>... LIBRARIES <target>...)
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  # Tests spend longer in the compiler than running.
  target_compile_options(${name} PRIVATE -O1)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(HITSCAN_SANITIZE STREQUAL thread)
    target_link_libraries(${name} PRIVATE one_pool_thread)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES LABELS ${name} TIMEOUT ${test_seconds})
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(store)
add_subdirectory(catalog)
add_subdirectory(integration)
add_subdirectory(durability)
add_subdirectory(client)
add_subdirectory(fuzz)
add_subdirectory(package)
if(HITSCAN_BENCH)
  add_subdirectory(bench)
endif()

add_executable(steady_caller replicas/steady_caller.cpp)
target_link_libraries(steady_caller PRIVATE hitscan_client)
set_target_properties(steady_caller PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
