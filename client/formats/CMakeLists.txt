find_package(assimp REQUIRED)
find_package(Boost REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
# Only CGAL's PLY reader is used, so its package's compiler flags and number libraries are not.
find_path(CGAL_INCLUDE_DIR CGAL/IO/PLY/PLY_reader.h REQUIRED)

add_library(hitscan_formats STATIC
  assimp_import.cpp
  file.cpp
  gltf.cpp
  gltf_accessors.cpp
  gltf_camera.cpp
  gltf_document.cpp
  model.cpp
  model_builder.cpp
  obj.cpp
  ply.cpp
  points.cpp
  proto_json.cpp
  scene_file.cpp
  stl.cpp
  text.cpp)
target_include_directories(hitscan_formats PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hitscan_formats SYSTEM PRIVATE ${CGAL_INCLUDE_DIR})
target_link_libraries(hitscan_formats
  PUBLIC hitscan_proto fmt::fmt
  PRIVATE assimp::assimp Boost::headers glm::glm nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_subdirectory(lines)
