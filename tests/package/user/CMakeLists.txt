# A user's project: it finds an installed Hitscan, or with -DREPOSITORY=URL fetches one.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Hitscan GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(Hitscan)
else()
  find_package(Hitscan 0.1 REQUIRED)
endif()

add_subdirectory(../../../client/examples examples)
