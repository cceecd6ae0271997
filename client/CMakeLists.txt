find_package(glm REQUIRED)

add_subdirectory(lib)
if(HITSCAN_PROGRAMS)
  find_package(fmt REQUIRED)
  add_subdirectory(formats)
  add_subdirectory(cli)
  add_subdirectory(examples)
endif()
