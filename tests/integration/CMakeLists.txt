add_library(server_process STATIC server_process.cpp)
target_compile_definitions(server_process
  PRIVATE HITSCAN_SERVER_PROGRAM="$<TARGET_FILE:hitscan-server>")
target_link_libraries(server_process PUBLIC test_process)
add_dependencies(server_process hitscan-server)
