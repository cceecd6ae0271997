find_package(assimp REQUIRED)
find_package(draco CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

add_compile_definitions(HITSCAN_SEEDS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")

add_test_program(client_tests
  SOURCES
    cli/framing_test.cpp
    cli/terminal_test.cpp
    cpp/parts_test.cpp
    formats/collada_test.cpp
    formats/fbx_test.cpp
    formats/gltf_compression_test.cpp
    formats/gltf_scene_test.cpp
    formats/gltf_test.cpp
    formats/model_test.cpp
    formats/obj_test.cpp
    formats/off_test.cpp
    formats/ply_test.cpp
    formats/stl_test.cpp
    formats/three_mf_test.cpp
    formats/xyz_test.cpp
  LIBRARIES hitscan_commands test_process draco::draco meshoptimizer::meshoptimizer
    nlohmann_json::nlohmann_json PkgConfig::libzip)

# Apart from the rest, since some builds of Assimp export a zip_open of their own.
add_test_program(real_files_tests
  SOURCES formats/real_files_test.cpp
  LIBRARIES hitscan_formats test_process assimp::assimp)

add_subdirectory(formats/lines)
