# Adds to `target` what protoc makes of hitscan/v1/<subject>.proto with one of its generators.
function(generate target subject suffix)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/hitscan/v1/${subject}.proto)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/hitscan/v1/${subject}.${suffix})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN} ${source}
    DEPENDS ${source})
  target_sources(${target} PRIVATE ${stem}.cc)
endfunction()

# The messages, which the server and the client share.
add_library(hitscan_proto STATIC)
foreach(subject geometry camera scene picking segments)
  generate(hitscan_proto ${subject} pb --cpp_out=${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_include_directories(hitscan_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hitscan_proto PUBLIC protobuf::libprotobuf)

# The description of the services, for reflection. No code refers to it, so as a static library it
# would be left out.
add_library(hitscan_services OBJECT)
generate(hitscan_services services pb --cpp_out=${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hitscan_services PUBLIC hitscan_proto)

# The client's stubs. The server has its own table of calls instead.
add_library(hitscan_stubs STATIC)
generate(hitscan_stubs services grpc.pb --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
  --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
target_link_libraries(hitscan_stubs PUBLIC hitscan_proto gRPC::grpc++ PRIVATE hitscan_services)
