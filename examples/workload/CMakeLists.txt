cmake_minimum_required(VERSION 3.22)
project(sortbench LANGUAGES CXX)

# -DIKBENCH_SOURCE=URL -DIKBENCH_REF=COMMIT builds ikbench from git. Otherwise it must be installed.
if(IKBENCH_SOURCE)
  include(FetchContent)
  FetchContent_Declare(ikbench GIT_REPOSITORY ${IKBENCH_SOURCE} GIT_TAG ${IKBENCH_REF})
  FetchContent_MakeAvailable(ikbench)
else()
  find_package(ikbench 0.1 REQUIRED)
endif()

add_executable(sortbench sort.cpp)
target_link_libraries(sortbench PRIVATE ikbench::main)
