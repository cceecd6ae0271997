find_package(ZLIB REQUIRED)
include(${PROJECT_SOURCE_DIR}/compat/boost.cmake)

set(folder ${PROJECT_SOURCE_DIR}/client/viewer)
file(GLOB_RECURSE viewer CONFIGURE_DEPENDS ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/viewer_files.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${viewer}" -DFOLDER=${folder} -DOUTPUT=${embedded}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${viewer} embed.cmake
  VERBATIM)

add_library(hitscan_http STATIC
  connect.cpp gzip.cpp http_server.cpp json_messages.cpp site.cpp ${embedded})
target_link_libraries(hitscan_http
  PUBLIC hitscan_rpc
  PRIVATE absl::strings Boost::headers hitscan_compat nlohmann_json::nlohmann_json OpenSSL::SSL
    ZLIB::ZLIB)
