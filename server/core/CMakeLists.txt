find_package(embree 3 REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(exact REQUIRED IMPORTED_TARGET gmpxx mpfr)

add_library(hitscan_core STATIC
  math/expansion.cpp
  math/orientation.cpp
  math/rational.cpp)
target_include_directories(hitscan_core PUBLIC ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(hitscan_core
  PUBLIC glm::glm PkgConfig::exact TBB::tbb
  PRIVATE embree hwy::hwy)
