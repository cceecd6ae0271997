find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(hitscan_records STATIC records.proto)
protobuf_generate(TARGET hitscan_records)
target_include_directories(hitscan_records SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hitscan_records PUBLIC protobuf::libprotobuf)
# Generated code is not held to the project's warnings.
target_compile_options(hitscan_records PRIVATE -w)

add_library(hitscan_store STATIC
  data_folder.cpp
  database.cpp
  record_table.cpp
  scene_records.cpp
  sqlite_store.cpp)
target_link_libraries(hitscan_store
  PUBLIC hitscan_core
  PRIVATE fmt::fmt hitscan_records SQLite::SQLite3 ZLIB::ZLIB)
