find_package(nlohmann_json REQUIRED)

add_library(server_process STATIC server_process.cpp)
target_compile_definitions(server_process
  PRIVATE HITSCAN_SERVER_PROGRAM="$<TARGET_FILE:hitscan-server>")
target_link_libraries(server_process PUBLIC test_process)
add_dependencies(server_process hitscan-server)

add_test_program(cli_tests
  SOURCES
    access_test.cpp
    cli_editor_test.cpp
    cli_gis_test.cpp
    cli_lines_test.cpp
    cli_load_test.cpp
    cli_query_test.cpp
    cli_test.cpp
    cli_volumes_test.cpp
    export_test.cpp
    raw_stream.cpp
  LIBRARIES gRPC::grpc++ hitscan_client hitscan_formats hitscan_services server_process)
target_compile_definitions(cli_tests PRIVATE
  HITSCAN_FORMAT_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/data/format-1.hitscan"
  HITSCAN_PROGRAM="$<TARGET_FILE:hitscan>"
  HITSCAN_QUICKSTART_PROGRAM="$<TARGET_FILE:hitscan_quickstart>")
add_dependencies(cli_tests hitscan hitscan_quickstart)

add_test_program(server_tests
  SOURCES
    bad_requests_test.cpp
    editor_calls_test.cpp
    limits_test.cpp
    memory_test.cpp
    overload_test.cpp
    packed_rays_test.cpp
    query_calls_test.cpp
    raw_stream.cpp
    render_test.cpp
    scene_calls_test.cpp
    server_life_test.cpp
    volume_calls_test.cpp
    watch_test.cpp
  LIBRARIES gRPC::grpc++ hitscan_client nlohmann_json::nlohmann_json server_process)
