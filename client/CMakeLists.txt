find_package(fmt REQUIRED)
find_package(glm REQUIRED)

add_subdirectory(lib)
add_subdirectory(formats)
add_subdirectory(cli)
add_subdirectory(examples)
