cmake_minimum_required(VERSION 3.22)
project(ikbench VERSION 0.1.0 LANGUAGES CXX)

option(IKBENCH_BUILD_TESTS "Build the tests" OFF)
option(IKBENCH_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(yaml-cpp REQUIRED)

include(cmake/Layer.cmake)

add_subdirectory(harness/core)
add_subdirectory(harness/platform)
add_subdirectory(harness/workloads)

if(IKBENCH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
