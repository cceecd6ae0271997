# All that scripts/demo and scripts/test need from conda-forge, on any Linux:
#   micromamba env create --file environment.yml && micromamba activate hitscan
# The tests also use setpriv, from the system's util-linux, and its Chromium if it has one.
name: hitscan
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - binutils
  - c-compiler
  - cxx-compiler
  - ccache
  - cmake >=3.25
  - make
  - ninja
  - pkg-config
  - cli11 >=2.6
  - draco
  - embree >=4
  - fmt
  - glm
  - gmp
  - libboost-devel
  - libgrpc
  - libhwy
  - libpng
  - libpq
  - libprotobuf
  - libsqlite
  - libzip
  - meshoptimizer
  - mpfr
  - nlohmann_json
  - openssl >=3
  - prometheus-cpp
  - pugixml
  - rapidjson
  - spdlog >=1.15
  - tbb-devel
  - utfcpp
  - zlib
  # To test and benchmark
  - assimp
  - cgal-cpp
  - curl
  - bullet-cpp
  - fcl
  - firefox
  - geos
  - gmock
  - grpcio
  - gtest
  - libgdal-core
  - nodejs
  - numpy
  - pip
  - postgresql
  - protobuf
  - pytest
  - python >=3.10
  - setuptools
  - sqlite >=3.40
  - wheel
