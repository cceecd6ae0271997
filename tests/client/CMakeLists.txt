add_test_program(client_tests
  SOURCES
    cli/framing_test.cpp
    cli/terminal_test.cpp
    formats/gltf_test.cpp
    formats/model_test.cpp
    formats/obj_test.cpp
    formats/ply_test.cpp
    formats/stl_test.cpp
    lib/parts_test.cpp
  LIBRARIES hitscan_commands test_process)

add_subdirectory(formats/lines)
