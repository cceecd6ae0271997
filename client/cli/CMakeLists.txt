find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)

# All but the reading of arguments, so that tests can link it.
add_library(hitscan_commands STATIC
  framing.cpp
  health.cpp
  load.cpp
  pages.cpp
  progress.cpp
  rays.cpp
  scenes.cpp
  segments.cpp
  terminal.cpp)
target_link_libraries(hitscan_commands
  PUBLIC hitscan_client hitscan_formats
  PRIVATE Boost::headers glm::glm)

add_executable(hitscan arguments.cpp main.cpp)
target_link_libraries(hitscan PRIVATE hitscan_commands CLI11::CLI11)
