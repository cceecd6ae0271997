find_package(absl REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(draco CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
# Its CMake target has another name in each version, and some systems have none.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
# Debian's CMake package for libzip also asks for its command-line tools.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

add_library(hitscan_formats STATIC
  collada/collada.cpp
  collada/holes.cpp
  collada/rings.cpp
  fbx/deformers.cpp
  fbx/fbx.cpp
  fbx/records.cpp
  file.cpp
  gltf/accessors.cpp
  gltf/buffers.cpp
  gltf/camera.cpp
  gltf/document.cpp
  gltf/draco.cpp
  gltf/extras.cpp
  gltf/gltf.cpp
  gltf/mesh.cpp
  gltf/meshopt.cpp
  gltf/vertices.cpp
  model.cpp
  model_builder.cpp
  obj.cpp
  off.cpp
  ply.cpp
  points.cpp
  program.cpp
  proto_json.cpp
  scene_file.cpp
  stl.cpp
  text.cpp
  three_mf.cpp
  xyz.cpp
  zip_archive.cpp)
target_include_directories(hitscan_formats PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hitscan_formats SYSTEM
  PUBLIC ${UTFCPP_INCLUDE_DIR} PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(hitscan_formats
  PUBLIC hitscan_proto fmt::fmt glm::glm
  PRIVATE absl::strings Boost::headers draco::draco hitscan_compat meshoptimizer::meshoptimizer
    nlohmann_json::nlohmann_json PkgConfig::libzip pugixml::pugixml ZLIB::ZLIB)

add_subdirectory(lines)
