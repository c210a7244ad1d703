# Gives the target ikbench::main. The others are its parts, and may change.
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ikbench-targets.cmake)
