find_package(OpenSSL REQUIRED)

add_library(hitscan_client STATIC camera.cpp client.cpp credentials.cpp parts.cpp replicas.cpp)
target_include_directories(hitscan_client PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(hitscan_client
  PUBLIC hitscan_proto
  PRIVATE hitscan_stubs glm::glm OpenSSL::Crypto)
