# Adds to `target` what protoc makes of <root>/<name>.proto with one of its generators.
function(generate target root name suffix)
  set(source ${root}/${name}.proto)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name}.${suffix})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${root} ${ARGN} ${source}
    DEPENDS ${source})
  target_sources(${target} PRIVATE ${stem}.cc)
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(cpp_out --cpp_out=${CMAKE_CURRENT_BINARY_DIR})

# The messages, which the server and the client share.
add_library(hitscan_proto STATIC)
foreach(subject geometry camera scene picking segments volumes)
  generate(hitscan_proto ${here} hitscan/v1/${subject} pb ${cpp_out})
  target_sources(hitscan_proto PUBLIC FILE_SET HEADERS BASE_DIRS ${CMAKE_CURRENT_BINARY_DIR}
    FILES ${CMAKE_CURRENT_BINARY_DIR}/hitscan/v1/${subject}.pb.h)
endforeach()
target_sources(hitscan_proto PUBLIC FILE_SET calls TYPE HEADERS BASE_DIRS include
  FILES include/hitscan/calls.h)
target_include_directories(hitscan_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(hitscan_proto PUBLIC protobuf::libprotobuf)

# The description of the services, for reflection. No code refers to it, so as a static library it
# would be left out.
add_library(hitscan_services OBJECT)
generate(hitscan_services ${here} hitscan/v1/services pb ${cpp_out})
target_link_libraries(hitscan_services PUBLIC hitscan_proto)

# The client's stubs. The server has its own table of calls instead.
add_library(hitscan_stubs STATIC)
generate(hitscan_stubs ${here} hitscan/v1/services grpc.pb --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
  --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
target_link_libraries(hitscan_stubs PUBLIC hitscan_proto gRPC::grpc++
  PRIVATE $<BUILD_INTERFACE:hitscan_services>)

if(NOT HITSCAN_PROGRAMS)
  return()
endif()

# The description of gRPC's standard services. Not every system has a package with their protos.
add_library(standard_services OBJECT)
foreach(name health/v1/health reflection/v1/reflection reflection/v1alpha/reflection)
  generate(standard_services ${PROJECT_SOURCE_DIR}/server/rpc/standard grpc/${name} pb ${cpp_out})
endforeach()
target_compile_options(standard_services PRIVATE -O1)
target_link_libraries(standard_services PUBLIC hitscan_proto)
