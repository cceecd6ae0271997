add_library(test_process STATIC process.cpp)
target_include_directories(test_process PUBLIC ${PROJECT_SOURCE_DIR})

find_package(TBB REQUIRED)
add_library(one_pool_thread OBJECT one_pool_thread.cpp)
target_link_libraries(one_pool_thread PUBLIC TBB::tbb)
