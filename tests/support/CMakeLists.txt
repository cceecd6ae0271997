add_library(test_process STATIC process.cpp)
target_include_directories(test_process PUBLIC ${PROJECT_SOURCE_DIR})
