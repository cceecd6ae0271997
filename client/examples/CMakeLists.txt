add_executable(hitscan_quickstart quickstart.cpp)
target_link_libraries(hitscan_quickstart PRIVATE hitscan_client)
set_target_properties(hitscan_quickstart PROPERTIES
  OUTPUT_NAME quickstart
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
