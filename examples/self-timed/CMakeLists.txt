cmake_minimum_required(VERSION 3.22)
project(wakebench LANGUAGES CXX)

find_package(ikbench 0.1 REQUIRED)

add_executable(wakebench wakeup.cpp)
target_compile_features(wakebench PRIVATE cxx_std_20)
target_link_libraries(wakebench PRIVATE ikbench::main)
