find_package(glm REQUIRED)

add_subdirectory(lib)
add_subdirectory(examples)
