find_package(Boost CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

# All but the reading of arguments, so that tests can link it.
add_library(hitscan_commands STATIC
  commands/backup.cpp
  commands/clashes.cpp
  commands/closest.cpp
  commands/edits.cpp
  commands/explanation.cpp
  commands/framing.cpp
  commands/health.cpp
  commands/line_io.cpp
  commands/load.cpp
  commands/pages.cpp
  commands/rays.cpp
  commands/render.cpp
  commands/scenes.cpp
  commands/section.cpp
  commands/segments.cpp
  commands/split.cpp
  commands/volumes.cpp
  commands/watch.cpp
  output/contact_reports.cpp
  output/diagnosis.cpp
  output/escaping.cpp
  output/gis_file.cpp
  output/line_picture.cpp
  output/output_file.cpp
  output/picture.cpp
  output/piece_reports.cpp
  output/pieces.cpp
  output/progress.cpp
  output/result_output.cpp
  output/section_drawing.cpp
  output/terminal.cpp)
target_link_libraries(hitscan_commands
  PUBLIC hitscan_client hitscan_formats
  PRIVATE Boost::headers glm::glm gRPC::gpr hitscan_compat nlohmann_json::nlohmann_json PNG::PNG)

add_executable(hitscan
  flags/access.cpp flags/arguments.cpp flags/command_flags.cpp flags/flag_values.cpp
  flags/shared_flags.cpp main.cpp)
target_link_libraries(hitscan PRIVATE hitscan_commands hitscan_compat CLI11::CLI11)
target_compile_definitions(hitscan PRIVATE HITSCAN_VERSION="${PROJECT_VERSION}")
